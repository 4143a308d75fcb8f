"""Lets a person keep a list of tracks: in the library, or as a file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from engine.errors import PlayscapeError
from engine.library.records import Playlist, Track
from engine.library.saving import save_playlist
from explorer.dialogs.messages import tell_error
from explorer.dialogs.prompts import ask_file, ask_name

if TYPE_CHECKING:
    from explorer.window import MainWindow

_KINDS = (
    "CSV, for Soundiiz and TuneMyMusic (*.csv)",
    "M3U8, for players (*.m3u8)",
    "XSPF (*.xspf)",
    "JSPF, for ListenBrainz (*.jspf)",
    "Text (*.txt)",
)


def home(window: "MainWindow") -> str:
    """Where a saved playlist goes."""
    return "the sample" if window.browser.library.simulated else "your library"


def save(
    window: "MainWindow",
    name: str,
    tracks: Sequence[Track],
    replacing: int | Playlist | None = None,
) -> Playlist | None:
    """Asks for its name, and puts it on the map. None if it was not saved."""
    answer = ask_name(window, "Save the playlist", f"Its name in {home(window)}:", name[:100])
    if answer is None:
        return None
    try:
        saved = save_playlist(window.browser.library, answer, tracks, replacing)
    except PlayscapeError as error:
        tell_error(window, "The playlist was not saved.", error)
        return None
    window.browser.refresh()
    if not window.jobs.busy:
        window.workflow.update_map()
    return saved


def export(window: "MainWindow", name: str, tracks: Sequence[Track]) -> None:
    from engine.library.exporting import export_playlist  # polars is slow to import

    for_players = all(track.path for track in tracks)
    kinds = sorted(_KINDS, key=lambda kind: not (for_players and "M3U8" in kind))
    if file := ask_file(window, "Export the playlist", name, ";;".join(kinds)):
        try:
            export_playlist(name, tracks, file)
        except PlayscapeError as error:
            tell_error(window, "The playlist was not exported.", error)
