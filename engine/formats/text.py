"""Decodes a file's bytes, in the encoding that the user names or that chardet detects."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import filterfalse

from engine.errors import BadFileError, PlayscapeError, UnknownEncodingError

ENCODINGS = {
    "utf-8": "Unicode (UTF-8)",
    "cp1252": "Western European (Windows-1252)",
    "mac-roman": "Western European (Mac Roman)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "koi8-r": "Cyrillic (KOI8-R)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "cp1255": "Hebrew (Windows-1255)",
    "cp1256": "Arabic (Windows-1256)",
    "cp874": "Thai (Windows-874)",
    "gb18030": "Simplified Chinese (GBK, GB18030)",
    "big5hkscs": "Traditional Chinese (Big5)",
    "cp932": "Japanese (Shift JIS)",
    "euc_jis_2004": "Japanese (EUC-JP)",
    "cp949": "Korean (EUC-KR)",
    "utf-16": "Unicode (UTF-16)",
}
"""The codecs that detection chooses among, with their names for people."""
RARE_ENCODINGS = {
    "cp1257": "Baltic (Windows-1257)",
    "cp1258": "Vietnamese (Windows-1258)",
    "iso8859-2": "Central European (ISO 8859-2)",
    "iso8859-15": "Western European (ISO 8859-15)",
    "cp850": "Western European (DOS 850)",
    "cp866": "Cyrillic (DOS 866)",
    "mac-cyrillic": "Cyrillic (Mac)",
}
"""Offered, but not detected: in a short file they are too easily confused with the others."""

_SUPERSETS = {"ascii": "utf-8", "utf-8-sig": "utf-8", "iso8859-1": "cp1252"}
_DETECTED = (*ENCODINGS, *_SUPERSETS, "utf-16-le", "utf-16-be", "utf-32")
_TIE = 0.95
"""An encoding with this share of the best one's confidence is as likely."""
_TIE_FOR = {"cp1252": 0.8}
"""Windows-1252 is by far the commonest, so another must lead it by more."""
_MISREAD_UTF8 = re.compile("Ã[¡-¼]|â€")


def decode_text(
    name: str, content: bytes, encoding: str | None = None, *, whole: bool = True
) -> tuple[str, str]:
    """The text of the file `name`, with every line ending as a line feed, and its codec.

    Content that is not `whole` may end inside a character.
    """
    codec = codec_named(encoding) if encoding else _detect(name, content)
    try:
        text = codecs.getincrementaldecoder(codec)().decode(content, final=whole)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise BadFileError(name, f"the text is not {codec}", f"line {line}") from error
    if "\0" in text[:1000]:
        raise BadFileError(name, f"it is not text in {codec}" if encoding else "it is not text")
    if not encoding and codec == "cp1252" and _MISREAD_UTF8.search(text):
        cause = (
            "it mixes UTF-8 with another encoding, so any one encoding garbles some names."
            " Open it as UTF-8 in a text editor, retype the names that look wrong, and save it"
        )
        raise BadFileError(name, cause)
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n"), codec


def codec_named(encoding: str) -> str:
    """Python's name for a text encoding, such as cp1251 for Windows-1251."""
    try:
        "a".encode(encoding)  # Unlike a lookup, this refuses codecs such as base64.
    except (LookupError, ValueError) as error:
        examples = "cp1252, cp1251, mac-roman, gbk or euc-kr"
        raise PlayscapeError(f"There is no encoding {encoding!r}. Try {examples}.") from error
    return codecs.lookup(encoding).name


def is_unicode(codec: str) -> bool:
    return codec.startswith("utf")


def rank_codecs(content: bytes) -> dict[str, float]:
    """chardet's confidence in each codec that fits, highest first. Empty for binary content."""
    import chardet  # slow to import

    sample = _sample(content)
    results = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample) + 1,
        compat_names=False,
        include_encodings=_DETECTED,
        no_match_encoding=None,
    )
    confidences: dict[str, float] = {}
    for result in results:
        if result["encoding"]:
            codec = _SUPERSETS.get(result["encoding"], result["encoding"])
            confidences.setdefault(codec, result["confidence"])
    return confidences


def _sample(content: bytes) -> bytes:
    """The first line, which may declare an encoding, and the lines that are not ASCII.

    chardet scores only the first 16 kB, and ASCII lines make all encodings look alike.
    """
    if b"\0" in content:  # In UTF-16, a line does not end at a byte.
        return content
    lines: Iterator[bytes] = io.BytesIO(content)
    first, others = next(lines, b""), filterfalse(bytes.isascii, lines)
    return first + b"".join(others)


def _detect(name: str, content: bytes) -> str:
    confidences = rank_codecs(content)
    if not confidences:
        raise BadFileError(name, "it is not text")
    best = max(confidences.values())
    likely = [c for c in confidences if confidences[c] >= best * _TIE_FOR.get(c, _TIE)]
    if len(likely) > 1 and len({content.decode(codec, "replace") for codec in likely}) > 1:
        raise UnknownEncodingError(name, likely)
    return likely[0]
