"""Show how close playlists or saved selections are, what they share, and where they differ."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from string import ascii_uppercase as letters
from typing import TYPE_CHECKING, Any

import engine
from engine.library.records import Playlist
from explorer.cli.opening import add_model_argument, opened_atlas
from explorer.cli.output import one_line, playlist_fields, print_json
from explorer.wording.common import counted, percent, sharing

if TYPE_CHECKING:
    from engine.analysis.comparison import Comparison
    from engine.analysis.summary import Item
    from engine.atlas.atlas import Atlas

_SAVED = "in:"
_SHOWN = 8


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "first", metavar="A", help="an id, a name, or in:NAME for a saved selection"
    )
    parser.add_argument("others", nargs="+", metavar="B")
    add_model_argument(parser)


def run(arguments: Namespace) -> None:
    given = [arguments.first, *arguments.others]
    with opened_atlas(arguments) as atlas:
        library = atlas.library
        sides: list[Any] = [
            library.notes.selection(text.removeprefix(_SAVED).strip('"'))
            if text.startswith(_SAVED)
            else library.find(text)
            for text in given
        ]
        found = engine.compare(atlas, *sides)
        names = [
            s.label if isinstance(s, Playlist) else text
            for s, text in zip(sides, given, strict=True)
        ]
        if arguments.json:
            print_json(_document(atlas, found, sides, names))
        else:
            print(*map(one_line, _lines(found, names)), sep="\n")


def _document(
    atlas: "Atlas", found: "Comparison", sides: list[Any], names: list[str]
) -> dict[str, Any]:
    def tracks(items: Sequence["Item"]) -> list[dict[str, str | None]]:
        return [{"artist": item.artist or None, "title": item.name} for item in items]

    described = []
    for given, name, side in zip(sides, names, found.sides, strict=True):
        course = engine.course_of(atlas, given) if isinstance(given, Playlist) else None
        described.append({
            "name": name,
            "playlist": playlist_fields(given) if course else None,
            "playlists": len(side.ids),
            "genres": {genre: round(share, 4) for genre, share in side.genres.items()},
            "distinctive_artists": [item.name for item in side.artists],
            "distinctive_tracks": tracks(side.tracks),
            "course": course.genres if course and course.ordered else None,
        })  # fmt: skip
    return {
        "sides": described,
        "likeness": [vars(pair) | {"verdict": str(pair)} for pair in found.likeness],
        "shared_tracks": tracks(found.shared_tracks),
        "shared_artists": [item.name for item in found.shared_artists],
        "shared_track_count": found.shared_track_count,
        "shared_artist_count": found.shared_artist_count,
        "sampled": found.sampled,
    }


def _lines(found: "Comparison", names: list[str]) -> list[str]:
    def listed(title: str, items: Sequence["Item"]) -> list[str]:
        shown = [" – ".join(filter(None, (item.artist, item.name))) for item in items[:_SHOWN]]
        return [f"  {title}: {'; '.join(shown)}{'; …' * (len(items) > _SHOWN)}"] * bool(items)

    lines = [f"{letters[pair.first]} and {letters[pair.second]}: {pair}" for pair in found.likeness]
    lines += [
        sharing(found),
        *listed("Artists", found.shared_artists),
        *listed("Tracks", found.shared_tracks),
    ]
    for letter, name, side in zip(letters, names, found.sides, strict=False):
        mix = ", ".join(f"{percent(share)} {genre}" for genre, share in side.genres.items())
        size = f" ({counted(len(side.ids), 'playlist')})" * (len(side.ids) > 1)
        lines += ["", f"{letter}: {name}{size}", f"  Genres: {mix}"]
        lines += [
            *listed("Distinctive artists", side.artists),
            *listed("Distinctive tracks", side.tracks),
        ]
    return lines
