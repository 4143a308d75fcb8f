"""How often short playlists in legacy encodings are read right, asked about, or garbled.

The files are simulated: real names from the corpora, written as CSV or M3U. Settings were chosen
on half of the artists (`--tuning`), and the figures are for the other half.
"""

import random
import re
import sys
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress

import chardet
import charset_normalizer
import polars as pl

from benchmarks.corpora import files_of
from engine.errors import BadFileError
from engine.formats.text import decode_text

FILES_PER_ENCODING = 90
_HAN_ONLY = "^[^ぁ-ヿ]*[一-龥][^ぁ-ヿ]*$"
LETTERS = {
    "cp1252": "[À-ÿ’]", "mac-roman": "[À-ÿ’]", "cp1250": "[łśżźćńęąřěčůőű]", "cp1251": "[а-я]",
    "koi8-r": "[а-я]", "cp1254": "[ğış]", "gbk": _HAN_ONLY, "big5": _HAN_ONLY, "cp932": "[ぁ-ヿ]",
    "euc-kr": "[가-힣]",
}  # fmt: skip
DETECTORS: dict[str, Callable[[bytes], str | None]] = {
    "Playscape": lambda content: decode_text("", content)[1],
    "chardet's first choice": lambda content: chardet.detect(content)["encoding"],
    "charset-normalizer": lambda content: charset_normalizer.detect(content)["encoding"],
    "always Windows-1252": lambda _: "cp1252",
}


def songs(tuning: bool) -> list[tuple[str, str]]:
    folder = files_of("wfmu")[0].parent
    tables = [
        pl.read_csv(folder / f"{name}.csv.gz", columns=["artist", "title"], infer_schema=False)
        for name in ("archive", "listeners", "netease", "wfmu")
    ]
    rows = pl.concat(tables).drop_nulls().unique().sort("artist", "title").rows()
    return [row for row in rows if (zlib.crc32(row[0].encode()) % 2 == 0) == tuning]


def playlists(rows: list[tuple[str, str]], codec: str) -> Iterator[str]:
    """Each has 1, 3 or 10 songs with the encoding's own letters, and 0, 5 or 20 in ASCII."""
    chance = random.Random(0)
    plain = [row for row in rows if "".join(row).isascii()]
    telling = [
        row
        for row in rows
        if re.search(LETTERS[codec], text := "".join(row))
        and text.encode(codec, "replace").decode(codec) == text
    ]
    for number in range(FILES_PER_ENCODING):
        chosen = chance.sample(telling, (1, 3, 10)[number % 3])
        chosen += chance.sample(plain, chance.choice((0, 5, 20)))
        chance.shuffle(chosen)
        if number % 2:
            yield "artist,title\n" + "".join(f"{artist},{title}\n" for artist, title in chosen)
        else:
            labels = map(" - ".join, chosen)
            yield "#EXTM3U\n" + "".join(f"#EXTINF:200,{x}\nC:\\Music\\{x}.mp3\n" for x in labels)


def outcome(detect: Callable[[bytes], str | None], text: str, codec: str) -> str:
    content = text.encode(codec)
    with suppress(BadFileError, UnicodeError):
        if detected := detect(content):
            return "right" if content.decode(detected) == text else "garbled"
    return "asked or refused"


def main() -> None:
    rows = songs(tuning="--tuning" in sys.argv)
    files = {codec: list(playlists(rows, codec)) for codec in LETTERS}
    for name, detect in DETECTORS.items():
        counts = {c: Counter(outcome(detect, text, c) for text in files[c]) for c in files}
        print(name, dict(sum(counts.values(), Counter[str]())))
        for codec, count in counts.items():
            print(f"  {codec}", dict(sorted(count.items())))


if __name__ == "__main__":
    main()
