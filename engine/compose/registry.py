"""The tools that make a playlist out of other playlists.

Each entry becomes a command and an item of the Make menu. To add a tool, write its module and one
entry here. Listing the tools imports none of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from engine.library import Playlist

if TYPE_CHECKING:
    from engine.atlas import Atlas
    from engine.compose.draft import Recipe
    from engine.compose.wishes import Suggestion, Wishes

MAX_BLENDED = 8
_TITLE_CHARACTERS = 88


@dataclass(frozen=True)
class Tool:
    name: str
    """The name of its command."""
    label: str
    """Its menu item. "&" marks the access key."""
    summary: str
    function: str
    """As "module:function". It takes an atlas, the playlists, `count` and `wishes`.

    A fixed number of playlists come as separate arguments, and a varying number as one list.
    """
    playlists: range
    """How many it can start from."""
    count: int = 30
    """The default number of tracks."""
    is_journey: bool = False
    """Whether the result runs from the first playlist to the last, so that its order matters."""
    shortcut: str = ""
    from_waypoints: str = ""
    """Another "module:function", which takes points on the map in place of the playlists."""

    def recipe(self, playlists: Sequence[Playlist]) -> "Recipe":
        function: Callable[..., list[Suggestion]] = resolve_name(self.function)
        arguments = playlists if len(self.playlists) == 1 else [playlists]

        def suggest(atlas: "Atlas", *, count: int, wishes: "Wishes") -> "list[Suggestion]":
            return function(atlas, *arguments, count=count, wishes=wishes)

        return suggest

    def title(self, playlists: Sequence[Playlist]) -> str:
        """A name for the result."""
        room = max(_TITLE_CHARACTERS // len(playlists), 30)
        names = [p.label if len(p.label) <= room else f"{p.label[: room - 1]}…" for p in playlists]
        return f"From {' to '.join(names)}" if self.is_journey else " + ".join(names)


TOOLS = [
    Tool("bridge", "&Bridge two playlists",
         "From the first of two playlists, gradually to the second.",
         "engine.compose.bridging:bridge", range(2, 3), count=20, is_journey=True,
         shortcut="Shift+B", from_waypoints="engine.compose.bridging:follow"),
    Tool("blend", "Blend pla&ylists", f"One playlist for the owners of 2 to {MAX_BLENDED} others.",
         "engine.compose.blending:blend", range(2, MAX_BLENDED + 1)),
]  # fmt: skip
