"""Recognises a table's columns by their usual names."""

import re
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from engine.errors import PlayscapeError
from engine.formats.tables import by_shape, is_video_id

PLAYLIST_COLUMNS = ("playlist_id", "playlist_name", "owner", "playlist_genre")
TRACK_COLUMNS = (
    "artist", "title", "track_id", "isrc", "album", "released", "genre", "path",
    "duration_ms", "tempo", "energy",
)  # fmt: skip

ESSENTIAL = ("playlist_id", "playlist_name", "position", "artist", "title", "track_id")
"""A row that ends before one of these is an error. It may lack any other column."""

# Lower case, letters and digits only. Where a table has several, the earliest here wins.
_USUAL_NAMES = {
    "playlist_id": "playlistid pid playlisturi playlisturl listid mixid",
    "playlist_name": "playlistname playlisttitle playlist listname",
    "owner": "playlistowner userid owner",
    "playlist_genre": "playlistgenre",
    "position": "position pos trackposition playlistposition order trackorder sequence index #",
    "track_id": "trackuri spotifyuri spotifytrackuri spotifytrackid spotifyid trackid songid"
    " uri trackurl itemid tid",
    "artist": "artist artistname artistnames artistname1 artists trackartist trackartists"
    " performer band singer künstler künstlernamen interpret interpretin artista artiste"
    " artiest artysta wykonawca исполнитель артист アーティスト 艺术家 表演者 아티스트",
    "title": "tracktitle trackname songtitle songname song track title titel tracktitel titolobrano"
    " titolo titre titredumorceau titredelapiste título títulodelapista títulodepista"
    " títulodafaixa canción tytuł название トラックタイトル タイトル 曲名 歌曲名称 songs name",
    "isrc": "isrc trackisrc",
    "album": "album albumname albumtitle trackalbumname álbum альбом アルバム 专辑",
    "released": "releasedate albumreleasedate trackalbumreleasedate released releaseyear year"
    " jahr année año anno ano jaar год",
    "genre": "genre genres trackgenre artistgenres artistgenre genere género gênero жанр ジャンル",
    "path": "path filepath location speicherort emplacement ubicación posizione 場所",
    "duration_ms": "durationms trackdurationms trackdauerms duration trackduration"
    " dauer durée duración durata",
    "tempo": "bpm tempo",
    "energy": "energy",
}
COLUMNS = tuple(_USUAL_NAMES)
_ALL_NAMES = frozenset(" ".join(_USUAL_NAMES.values()).split())


@dataclass(frozen=True)
class ColumnAssignment:
    """The user's own mapping of a table's columns, in place of detection."""

    columns: Mapping[str, int | str]
    """For some of `COLUMNS`, a heading or a number from 1."""
    header_line: int | None = None
    """0 if there is no header, and None to look for it."""

    def __post_init__(self) -> None:
        if unknown := self.columns.keys() - set(COLUMNS):
            raise PlayscapeError(f"{min(unknown)!r} is not one of {', '.join(COLUMNS)}")

    def indices(self, header: Sequence[str]) -> dict[str, int]:
        """The index of each assigned column that the header has."""
        names = normalise_headings(header)
        known = {name: index for index, name in reversed(list(enumerate(names)))}
        known |= {str(index + 1): index for index in range(len(header))}
        headings = normalise_headings(list(map(str, self.columns.values())))
        wanted = zip(self.columns, headings, strict=True)
        return {column: known[name] for column, name in wanted if name in known}


def normalise_headings(header: Sequence[str]) -> list[str]:
    return [re.sub(r"[^\w#]|_", "", unicodedata.normalize("NFC", n).casefold()) for n in header]


def detect_columns(header: Sequence[str], example: Sequence[object] = ()) -> dict[str, int]:
    """Maps our name for each known column to its index in the header.

    Words such as "name" and "track" mean different things in different tables. The other columns
    and an `example` row decide.
    """
    names = normalise_headings(header)
    if _ALL_NAMES.isdisjoint(names) and not any(map(is_video_id, names)):
        return by_shape(names, example)
    named, shaped = _by_names(names.copy(), example), by_shape(names, example)
    # If the user has reordered an exporter's columns, only their names can be trusted.
    moved = any(named.get(key, shaped.get(key)) != shaped.get(key) for key in ("artist", "isrc"))
    return named if moved or not shaped else shaped


def _by_names(names: list[str], example: Sequence[object]) -> dict[str, int]:
    values = dict(zip(names, example, strict=False))
    numbered = {
        n for n, v in values.items() if re.fullmatch(r"[A-D]?[\d/.-]*", str(v or "").strip())
    }
    titles, artists = (set(_USUAL_NAMES[kind].split()) & set(names) for kind in ("title", "artist"))
    if "track" in numbered and titles - {"track"} and artists:
        names[names.index("track")] = "tracknumber"

    columns = {}
    for column, usual_names in _USUAL_NAMES.items():
        if known := [name for name in usual_names.split() if name in names]:
            columns[column] = names.index(known[0])

    def heading(column: str) -> str | None:
        return names[columns[column]] if column in columns else None

    # Elsewhere "time" is when a track was played, and "type" the kind of its album.
    if {"bpm", "composer"} & set(names):
        lengths = [
            index for index, name in enumerate(names) if name in ("time", "zeit", "tiempo", "tempo")
        ]
        if lengths := [index for index in lengths if index != columns.get("tempo")]:
            columns.setdefault("duration_ms", lengths[0])
    # YouTube also lists comments and uploads by their video, in wider tables.
    videos = [index for index, name in enumerate(names) if is_video_id(name)]
    if videos and ("artist" in columns or len(list(filter(None, names))) <= 3):
        columns.setdefault("track_id", videos[0])
    if {"trackname", "artistname", "playlistname", "type"} <= set(names):
        columns["kind"] = names.index("type")
    if "artist" not in columns:
        if heading("title") == "name" and ("playlist_id" in columns or "track_id" not in columns):
            del columns["title"]
        # With no artist beside them, these hold whatever identifies a track in this table.
        if "track_id" not in columns and heading("title") in ("track", "song"):
            columns["track_id"] = columns.pop("title")
    if not identifies_tracks(columns) and "id" in names and columns.keys() & set(PLAYLIST_COLUMNS):
        columns["track_id"] = names.index("id")

    # A name that is left over, ahead of the track's columns, is the playlist's.
    first_of_track = min((columns[name] for name in TRACK_COLUMNS if name in columns), default=0)
    if unused := [i for i in range(first_of_track) if names[i] in ("name", "title")]:
        if heading("playlist_name") == "playlist" and "playlist" in numbered:
            columns.setdefault("playlist_id", columns.pop("playlist_name"))
        columns.setdefault("playlist_name", unused[0])
    return columns


def identifies_tracks(columns: dict[str, int]) -> bool:
    return bool({"title", "track_id", "isrc"} & columns.keys())


def lists_genres(columns: Collection[str]) -> bool:
    """Whether a table gives artists' genres, and holds no playlists."""
    return set(columns) - {"position"} == {"artist", "genre"}


def is_readable(columns: dict[str, int]) -> bool:
    return identifies_tracks(columns) or lists_genres(columns)


def known_unordered(columns: dict[str, int]) -> bool:
    """The layouts of #nowplaying and TidyTuesday, whose row order is not the playlists' order."""
    nowplaying = columns.keys() == {"owner", "artist", "title", "playlist_name"}
    tidytuesday = {"playlist_id", "playlist_genre", "track_id", "tempo"} <= columns.keys()
    return "position" not in columns and (nowplaying or tidytuesday)
