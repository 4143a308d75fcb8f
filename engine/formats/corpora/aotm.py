"""Art of the Mix 2011: one long JSON list of mixtapes, which is read a mix at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import IO, Any

from engine.formats.base import Format, RowError
from engine.formats.context import ParseContext

MAX_MIX_CHARACTERS = 1 << 20

_MIXES_IN_BATCH = 2000
_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*\[\s*\{\s*"')
_BEFORE_MIX = re.compile(r"\s*[\[,]\s*")
_END = re.compile(r"\s*\]\s*")


def recognises(head: bytes) -> bool:
    return bool(_START.match(head)) and b'"mix_id"' in head and b'"playlist"' in head


def read(context: ParseContext) -> None:
    context.builder.ordered = True
    try:
        with context.file.open() as stream:
            for number, mix in _mixes(io.TextIOWrapper(stream, "utf-8-sig")):
                _add(context, number, mix)
                if number % _MIXES_IN_BATCH == 0:
                    context.on_batch()
    except UnicodeDecodeError as error:
        raise context.error("the text is not UTF-8") from error


def _mixes(text: IO[str]) -> Iterator[tuple[int, Any]]:
    """Streams the items of the JSON list with their numbers, through a window of its text."""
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


def _add(context: ParseContext, number: int, mix: Any) -> None:
    match mix:
        case {"mix_id": id, "playlist": list(entries)}:
            user = mix.get("user")
            # Mixes have no titles. The category is all that their makers said of them.
            context.builder.begin(
                mix.get("category"), id, user.get("name") if isinstance(user, dict) else None
            )
        case _:
            raise RowError(number, "it has no mix_id and playlist, as an Art of the Mix entry does")
    for entry in entries:
        match entry:
            case [[artist, title], *matched]:
                song_id = matched[0] if matched else None  # In the Million Song Dataset.
                context.builder.add(artist=artist, title=title, track_id=song_id)
            case _:
                context.builder.add()  # The builder counts it as an entry that names no track.


FORMAT: Format = Format(
    "Art of the Mix", (".json",), "bytes", lambda context: recognises(context.head), read,
    row_name="mix", is_corpus=True,
)  # fmt: skip
