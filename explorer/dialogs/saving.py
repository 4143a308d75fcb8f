"""Saves a list of tracks to the library, or exports it to a file."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from engine.errors import PlayscapeError
from engine.formats import playlist_writers
from engine.library import (
    Library,
    Playlist,
    Track,
    copy_playlist,
    save_playlist,
    save_playlists_together,
)
from explorer.dialogs.messages import show_error
from explorer.dialogs.prompts import ask_file, ask_name
from explorer.jobs import Workflow


def save(
    parent: QWidget,
    workflow: Workflow,
    name: str,
    tracks: Sequence[Track],
    replacing: int | Playlist | None = None,
) -> Playlist | None:
    """Asks for its name, and stores it. None if it was not saved."""
    answer = ask_name(parent, "Save the playlist", "Its name in your library:", name[:100])
    if answer is None:
        return None
    try:
        saved = store(workflow, answer, tracks, replacing)
    except PlayscapeError as error:
        show_error(parent, "The playlist was not saved.", error)
        return None
    show_saved(workflow)
    return saved


def store(
    workflow: Workflow, name: str, tracks: Sequence[Track], replacing: int | Playlist | None = None
) -> Playlist:
    """Saves to the library on screen, or to the user's own if that is the sample, a cache."""
    if not workflow.session.library.simulated:
        return save_playlist(workflow.session.library, name, tracks, replacing)
    with Library(workflow.own_folder) as own:
        return copy_playlist(own, name, tracks)


def store_together(
    workflow: Workflow, playlists: Sequence[tuple[str, Sequence[Track]]]
) -> list[Playlist]:
    """Saves each name and its tracks. Outside the sample, one undo takes them all back."""
    if workflow.session.library.simulated:
        return [store(workflow, name, tracks) for name, tracks in playlists]
    return save_playlists_together(workflow.session.library, playlists)


def show_saved(workflow: Workflow) -> None:
    """Puts what was stored on the map, if its library is on screen."""
    workflow.session.refresh()
    if not workflow.jobs.busy:
        workflow.update_map()


def saved_note(workflow: Workflow, saved: Sequence[Playlist]) -> str:
    names = " and ".join(f"“{playlist.label}”" for playlist in saved)
    way = " File › Show my library leads there." * workflow.session.library.simulated
    return f"Saved in your library as {names}.{way}"


def export(parent: QWidget, name: str, tracks: Sequence[Track]) -> None:
    from engine.library import export_playlist  # polars is slow to import

    default = ".m3u8" if all(track.path for track in tracks) else ".csv"
    writers = sorted(playlist_writers(), key=lambda writer: default not in writer.suffixes)
    kinds = [f"{writer.label} (*{writer.suffixes[0]})" for writer in writers]
    if file := ask_file(parent, "Export the playlist", name, ";;".join(kinds)):
        try:
            export_playlist(name, tracks, file)
        except PlayscapeError as error:
            show_error(parent, "The playlist was not exported.", error)
