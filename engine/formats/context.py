"""One file while it is read: its content as bytes, text, XML or JSON, each parsed when needed."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal
from xml.etree import ElementTree
from xml.parsers.expat import ErrorString

from engine.errors import BadFileError, UnknownColumnsError
from engine.formats.columns import ColumnAssignment
from engine.formats.text import decode_text

if TYPE_CHECKING:
    from engine.formats.builder import PlaylistBuilder
    from engine.formats.inputs import InputFile
    from engine.formats.tables import Layout

Syntax = Literal["bytes", "xml", "json", "text"]
"""What a format is recognised by: a context's `head`, `xml`, `json` or `first_lines`."""

_MAX_DOCUMENT_BYTES = 256 << 20
_FIRST_LINES = 200
_XML = re.compile(r"(?i)\s*<(?:[?!]|(?:\w+:)?[a-z_]+(?:\s+[\w:]+=|\s*/?>\s*(?:<|$)))")
_JSON = re.compile(r'\s*(?://.*+\s*)?(?:\{\s*["}]|\[\s*[\[{"\]])')
_BARE_AMPERSAND = re.compile(r"(?s)(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w{1,8};)")
# The parser gives each element a copy of these.
_COPIED_TO_ELEMENTS = re.compile(r"""<!ATTLIST|\sxmlns[^\s=]*\s*=\s*(?:"[^"]{256}|'[^']{256})""")


@dataclass
class ParseContext:
    file: InputFile
    head: bytes
    """The first megabytes of the file."""
    on_batch: Callable[[], None]
    """Reports progress. A reader of large files calls it after each batch."""
    assigned: ColumnAssignment | None = None
    encoding: str | None = None
    """The codec that the user named, or that the head has shown. None to detect it."""
    codec: str = "utf-8"
    """The codec that was last used."""

    @cached_property
    def builder(self) -> PlaylistBuilder:
        from engine.formats.builder import PlaylistBuilder

        return PlaylistBuilder(self.file.max_bytes)

    @cached_property
    def text_syntax(self) -> Syntax:
        text = self.head_text
        return "xml" if _XML.match(text) else "json" if _JSON.match(text) else "text"

    @cached_property
    def first_lines(self) -> list[str]:
        """Stripped, and without the blank ones."""
        lines = map(str.strip, self.head_text[:200_000].split("\n"))
        return list(filter(None, lines))[:_FIRST_LINES]

    @cached_property
    def table_layout(self) -> Layout | UnknownColumnsError:
        """The text's layout as a delimited table, or why it has none."""
        from engine.formats.tables import find_layout

        try:
            return find_layout(self.file, self.head_text, self.codec, self.assigned)
        except UnknownColumnsError as error:
            return error

    def read_text(self) -> str:
        """The whole file."""
        with self.file.open() as stream:
            content = stream.read(_MAX_DOCUMENT_BYTES + 1)
        if len(content) > _MAX_DOCUMENT_BYTES:
            raise self.error(f"a file of this kind may be at most {_MAX_DOCUMENT_BYTES >> 20} MB")
        text, self.codec = decode_text(str(self.file), content, self.encoding)
        return text

    @cached_property
    def xml(self) -> ElementTree.Element:
        text = self.read_text()
        if "<!ENTITY" in text:
            raise self.error("it declares XML entities, which no playlist needs")
        if _COPIED_TO_ELEMENTS.search(text):
            raise self.error("it declares default attributes or a very long namespace")
        # Some players don't escape the ampersands in names and addresses.
        text = _BARE_AMPERSAND.sub(lambda match: match[1] or "&amp;", text.lstrip())
        try:
            return ElementTree.fromstring(text)
        except ElementTree.ParseError as error:
            cause = f"it is not valid XML ({ErrorString(error.code)})"
            raise self.error(cause, f"line {error.position[0]}") from error

    @property
    def root_tag(self) -> str:
        """Of the XML, without its namespace."""
        return self.xml.tag.rpartition("}")[2]

    @cached_property
    def json(self) -> Any:
        text = self.read_text()
        try:
            return json.loads(text)
        except json.JSONDecodeError as error:
            cause = f"it is not valid JSON ({error.msg})"
            raise self.error(cause, f"line {error.lineno}") from error
        except RecursionError as error:
            raise self.error("the JSON is nested too deeply") from error
        except ValueError as error:
            raise self.error(f"it is not valid JSON ({error})") from error

    def error(self, cause: str, where: str | None = None) -> BadFileError:
        return BadFileError(str(self.file), cause, where)

    @cached_property
    def head_text(self) -> str:
        text, self.codec = decode_text(str(self.file), self.head, self.encoding, whole=False)
        if not self.head.isascii():
            self.encoding = self.codec  # The rest of the file need not be examined.
        return text
