"""List the library's last changes, or list, show and restore one playlist's versions."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

import engine
from engine.errors import PlayscapeError
from explorer.cli.output import print_json, print_table, track_fields

if TYPE_CHECKING:
    from engine.library import Change, Version


def add_arguments(parser: ArgumentParser) -> None:
    subject = parser.add_mutually_exclusive_group()
    subject.add_argument("playlist", nargs="?", metavar="ID_OR_NAME")
    subject.add_argument("--clear", action="store_true", help="forget every change, for good")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--show", type=int, metavar="N", help="list that version's tracks")
    action.add_argument("--restore", type=int, metavar="N", help="bring that version back")


def run(arguments: Namespace) -> None:
    with engine.Library(arguments.library) as library:
        if arguments.playlist is not None:
            playlist = library.find(arguments.playlist)
            if arguments.restore is not None:
                engine.restore_version(library, playlist, arguments.restore)
            _print_versions(engine.versions(library, playlist), arguments)
            return
        if (arguments.show, arguments.restore) != (None, None):
            raise PlayscapeError("--show and --restore need a playlist")
        if arguments.clear:
            engine.clear_history(library)
        changes = engine.changes(library)
    if arguments.json:
        print_json(list(map(change_fields, changes)))
    else:
        rows = ((_when(each), "undone" * each.undone, each.description) for each in changes)
        print_table(("when", "", "change"), rows)


def change_fields(change: "Change") -> dict[str, object]:
    return vars(change) | {"time": change.time.isoformat()}


def _print_versions(versions: list["Version"], arguments: Namespace) -> None:
    if arguments.show is not None:
        versions = [version for version in versions if version.number == arguments.show]
        if not versions:
            raise PlayscapeError(f"That playlist has no version {arguments.show}")
    if arguments.json:
        print_json(list(map(_version_fields, versions)))
    elif arguments.show is not None:
        print_table(("artist", "title"), ((t.artist_label, t.label) for t in versions[0].tracks))
    else:
        rows = ((v.number, len(v.tracks), v.name, _until(v.replaced_by)) for v in versions)
        print_table(("version", "tracks", "name", "until"), rows)


def _version_fields(version: "Version") -> dict[str, object]:
    change = version.replaced_by
    tracks = list(map(track_fields, version.tracks))
    return vars(version) | {"tracks": tracks, "replaced_by": change and change_fields(change)}


def _until(change: "Change | None") -> str:
    return f"{_when(change)}: {change.description}" if change else "now"


def _when(change: "Change") -> str:
    return f"{change.time:%Y-%m-%d %H:%M}"
