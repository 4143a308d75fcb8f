"""Times each reader and writer on simulated playlists, beside the bare parse of the same file."""

import argparse
import json
import plistlib
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

import polars as pl

import engine
from benchmarks.timing import timed
from engine.formats.registry import playlist_writers
from engine.library.records import Track

_IN_A_PLAYLIST = 50
_MAX_IN_A_ZIP = 500


def tracks(count: int) -> list[Track]:
    return [
        Track(f"Band {n % 4999}", f"Song {n}", (f"T{n:021}",), f"/music/{n}.mp3", "Album", n, n)
        for n in range(count)
    ]


def playlists(songs: list[Track]) -> Iterator[tuple[str, range]]:
    for start in range(0, len(songs), _IN_A_PLAYLIST):
        yield f"Mix {start}", range(start, min(start + _IN_A_PLAYLIST, len(songs)))


def apple(songs: list[Track], file: Path) -> None:
    held = {
        str(n): {"Name": s.title, "Artist": s.artist, "Year": 1999} for n, s in enumerate(songs)
    }
    lists = [
        {"Name": name, "Playlist Items": [{"Track ID": n} for n in numbers]}
        for name, numbers in playlists(songs)
    ]
    file.write_bytes(plistlib.dumps({"Tracks": held, "Playlists": lists}))


def rekordbox(songs: list[Track], file: Path) -> None:
    held = (f'<TRACK TrackID="{s.id}" Name="{s.title}" Artist="{s.artist}"/>' for s in songs)
    lists = (
        f'<NODE Type="1" Name="{name}">' + "".join(f'<TRACK Key="{n}"/>' for n in ns) + "</NODE>"
        for name, ns in playlists(songs)
    )
    parts = ["<DJ_PLAYLISTS><COLLECTION>", *held, "</COLLECTION>", *lists, "</DJ_PLAYLISTS>"]
    file.write_text("".join(parts))


def spotify(songs: list[Track], file: Path) -> None:
    items = [{"track": {"trackName": s.title, "artistName": s.artist}} for s in songs]
    lists = [{"name": name, "items": items[ns.start : ns.stop]} for name, ns in playlists(songs)]
    file.write_text(json.dumps({"playlists": lists}))


def zip_of_tables(songs: list[Track], file: Path) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, ns in playlists(songs[: _MAX_IN_A_ZIP * _IN_A_PLAYLIST]):
            rows = "".join(f"{s.title},{s.artist}\n" for s in songs[ns.start : ns.stop])
            archive.writestr(f"{name}.csv", "Track Name,Artist Name(s)\n" + rows)


def bare_parse(file: Path) -> object:
    parsers: dict[str, Callable[[Path], object]] = {
        ".csv": pl.read_csv,
        **dict.fromkeys((".xml", ".xspf"), ElementTree.parse),
        **dict.fromkeys((".json", ".jspf"), lambda path: json.loads(path.read_bytes())),
    }
    return parsers.get(file.suffix, Path.read_bytes)(file)


def measure(count: int, folder: Path) -> None:
    songs = tracks(count)
    endings = [suffix for writer in playlist_writers() for suffix in writer.suffixes]
    writers = {
        f"exported{ending}": partial(engine.export_playlist, "Mix", songs) for ending in endings
    }
    others = {
        "apple.xml": apple, "rekordbox.xml": rekordbox, "spotify.json": spotify,
        "tables.zip": zip_of_tables,
    }  # fmt: skip
    print(f"{'':16}{'entries':>9}{'export':>9}{'import':>9}{'parse':>9}")
    for name, write in (writers | {n: partial(w, songs) for n, w in others.items()}).items():
        writing = f"{timed(partial(write, folder / name))[0]:.2f} s"
        with engine.Library(folder / f"from {name}") as library:
            seconds, imported = timed(partial(engine.import_files, library, folder / name))
        bare = timed(partial(bare_parse, folder / name))[0]
        shown = writing if name in writers else ""
        print(f"{name:16}{imported.entries:9,}{shown:>9}{seconds:7.2f} s{bare:7.2f} s", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, default=100_000)
    with tempfile.TemporaryDirectory() as scratch:
        measure(parser.parse_args().entries, Path(scratch))
