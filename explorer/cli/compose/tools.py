"""A command for each tool in `engine.compose.registry`."""

from argparse import ArgumentParser, Namespace
from pkgutil import resolve_name

from engine.compose import TOOLS, Tool
from engine.errors import PlayscapeError
from explorer.cli.compose import common
from explorer.cli.opening import open_library_atlas


class ToolCommand:
    def __init__(self, tool: Tool) -> None:
        self._tool, self.name, self.summary = tool, tool.name, tool.summary
        low, high = tool.playlists[0], tool.playlists[-1]
        self._amount = f"{low} to {high}" if low < high else {1: "one", 2: "two"}.get(low, low)

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "playlists", nargs="*", metavar="ID_OR_NAME", help=f"{self._amount} playlists"
        )
        parser.set_defaults(via=None)
        if self._tool.from_waypoints:
            parser.add_argument(
                "--via", action="append", nargs=2, type=float, metavar=("X", "Y"),
                help="a waypoint on the map; give two or more, and no playlists",
            )  # fmt: skip
        common.add_wishes(parser, self._tool.count)

    def run(self, arguments: Namespace) -> None:
        tool = self._tool
        if len(arguments.playlists) not in ((0,) if arguments.via else tool.playlists):
            alternative = ", or else waypoints with --via" * bool(tool.from_waypoints)
            raise PlayscapeError(f"Give {self._amount} playlists{alternative}")
        with open_library_atlas(arguments) as atlas:
            options = {"count": arguments.n, "wishes": common.wishes_of(atlas, arguments)}
            if arguments.via:
                name = "A path"
                suggestions = resolve_name(tool.from_waypoints)(atlas, arguments.via, **options)
            else:
                playlists = list(map(atlas.library.find, arguments.playlists))
                name, suggestions = tool.title(playlists), tool.recipe(playlists)(atlas, **options)
            common.deliver(atlas, arguments, name, suggestions)


def commands() -> list[ToolCommand]:
    return list(map(ToolCommand, TOOLS))
