"""Lets a person keep a list of tracks: in the library, or as a file."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer

from engine.errors import EXPECTED_ERRORS, PlayscapeError
from engine.formats.registry import playlist_writers
from engine.library.history.saving import save_playlist
from engine.library.importer.copying import copy_playlist, copy_saved_playlists
from engine.library.records import Playlist, Track
from engine.library.store import Library
from explorer.dialogs.messages import show_error
from explorer.dialogs.prompts import ask_file, ask_name
from explorer.places import sample_library
from explorer.wording.common import counted

if TYPE_CHECKING:
    from explorer.window import MainWindow


def save(
    window: "MainWindow",
    name: str,
    tracks: Sequence[Track],
    replacing: int | Playlist | None = None,
) -> Playlist | None:
    """Asks for its name, and stores it. None if it was not saved."""
    answer = ask_name(window, "Save the playlist", "Its name in your library:", name[:100])
    if answer is None:
        return None
    try:
        saved = store(window, answer, tracks, replacing)
    except PlayscapeError as error:
        show_error(window, "The playlist was not saved.", error)
        return None
    show_saved(window)
    return saved


def store(
    window: "MainWindow",
    name: str,
    tracks: Sequence[Track],
    replacing: int | Playlist | None = None,
) -> Playlist:
    """Stores tracks of the library on screen. The sample is a cache, so nothing is stored there."""
    if not window.session.library.simulated:
        return save_playlist(window.session.library, name, tracks, replacing)
    with Library(window.workflow.own_folder) as own:
        return copy_playlist(own, name, tracks)


def show_saved(window: "MainWindow") -> None:
    """Puts what was stored on the map, if its library is on screen."""
    window.session.refresh()
    if not window.jobs.busy:
        window.workflow.update_map()


def saved_note(window: "MainWindow", saved: Sequence[Playlist]) -> str:
    names = " and ".join(f"“{playlist.label}”" for playlist in saved)
    way = " File › Show my library leads there." * window.session.library.simulated
    return f"Saved in your library as {names}.{way}"


def recover_from_sample(window: "MainWindow") -> None:
    """Brings in the playlists that Playscape 0.2.0 saved into the sample, and says so."""
    # A damaged cache or a read-only library must not stop the launch. The next one tries again.
    with suppress(*EXPECTED_ERRORS):
        if copies := copy_saved_playlists(sample_library(), window.session.library):
            line = f"Copied {counted(len(copies), 'playlist')} that you saved in the sample."
            QTimer.singleShot(0, window, partial(window.workflow.imported.emit, [line], False))


def export(window: "MainWindow", name: str, tracks: Sequence[Track]) -> None:
    from engine.library.exporting import export_playlist  # polars is slow to import

    default = ".m3u8" if all(track.path for track in tracks) else ".csv"
    writers = sorted(playlist_writers(), key=lambda writer: default not in writer.suffixes)
    kinds = [f"{writer.label} (*{writer.suffixes[0]})" for writer in writers]
    if file := ask_file(window, "Export the playlist", name, ";;".join(kinds)):
        try:
            export_playlist(name, tracks, file)
        except PlayscapeError as error:
            show_error(window, "The playlist was not exported.", error)
