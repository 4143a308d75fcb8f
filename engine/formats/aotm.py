"""Art of the Mix 2011: one long JSON list of mixtapes, which is read a mix at a time."""

import io
import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import IO, Any

import polars as pl

from engine.errors import BadFileError
from engine.formats.collector import Collector, Playlists, RowError, tidy
from engine.formats.files import InputFile

MAX_MIX_CHARACTERS = 1 << 20

_ENTRIES_IN_BATCH = 100_000
_COLUMNS = ("playlist_id", "playlist_name", "owner", "artist", "title", "track_id")
_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[\s*\{\s*"')
_BEFORE_MIX = re.compile(r"\s*[\[,]\s*")
_END = re.compile(r"\s*\]\s*")


def recognises(head: bytes) -> bool:
    return bool(_START.match(head)) and b'"mix_id"' in head and b'"playlist"' in head


def read(file: InputFile, on_batch: Callable[[], None]) -> Playlists:
    collector = Collector(file.stem)
    schema = {"row": pl.Int64} | dict.fromkeys(_COLUMNS, pl.String)
    try:
        with file.open() as stream:
            mixes = _mixes(io.TextIOWrapper(stream, "utf-8-sig"))
            rows = (row for number, mix in mixes for row in _rows(number, mix))
            while batch := list(islice(rows, _ENTRIES_IN_BATCH)):
                collector.add(tidy(pl.DataFrame(batch, schema, orient="row")))
                on_batch()
    except RowError as error:
        raise BadFileError(str(file), str(error), f"mix {error.row}") from error
    except UnicodeDecodeError as error:
        raise BadFileError(str(file), "the text is not UTF-8") from error
    return collector.finish()


def _mixes(text: IO[str]) -> Iterator[tuple[int, Any]]:
    """Each item of the list with its number. The window always holds the whole of the next."""
    decoder, window, at, number = json.JSONDecoder(), "", 0, 0
    while True:
        if len(window) - at < MAX_MIX_CHARACTERS and (more := text.read(2 * MAX_MIX_CHARACTERS)):
            window, at = window[at:] + more, 0
        if _END.fullmatch(window, at):
            return
        number += 1
        if not (separator := _BEFORE_MIX.match(window, at)):
            raise RowError(number, "the list is damaged or cut short")
        try:
            mix, at = decoder.raw_decode(window, separator.end())
        except (ValueError, RecursionError) as error:
            cause = f"it is damaged, cut short or over {MAX_MIX_CHARACTERS:,} characters long"
            raise RowError(number, cause) from error
        yield number, mix


def _rows(number: int, mix: Any) -> Iterator[tuple[int | str | None, ...]]:
    match mix:
        case {"mix_id": id, "playlist": list(entries)}:
            user = mix.get("user")
            owner = user.get("name") if isinstance(user, dict) else None
            # Mixes have no titles. The category is all that their makers said of them.
            heading = number, str(id), _text(mix.get("category")), _text(owner)
        case _:
            raise RowError(number, "it has no mix_id and playlist, as an Art of the Mix entry does")
    for entry in entries:
        match entry:
            case [[artist, title], *matched]:
                song_id = matched[0] if matched else None  # In the Million Song Dataset.
                yield *heading, _text(artist), _text(title), _text(song_id)
            case _:
                yield *heading, None, None, None


def _text(value: object) -> str | None:
    # JSON can spell half of a surrogate pair, which no text column can hold.
    return None if value is None else str(value).encode(errors="replace").decode()
