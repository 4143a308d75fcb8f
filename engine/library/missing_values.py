"""Recognises what files write in place of a name that they lack, so that it is never shown.

A generic title such as "Track 01" or "Interview" is not among these: it still tells entries apart.
"""

import re

_MARKER = re.compile(
    r"(?i)[<\[(*_]+\s*(?:missing|unknown|title|artist|none|blank|null)\s*[>\])*_]+"
    r"|null|undefined|#?n/a|not available|(?:unknown|no) (?:title|track|song|artists?)"
)
_MARKER_OR_NAME = re.compile(r"(?i)unknown|tba|tbd|[?\-–—_.*\s]+")


def is_missing(text: str | None, *, may_be_a_name: bool) -> bool:
    """Whether the text marks a missing value.

    "Unknown" and "?" are also real names, and count as such if `may_be_a_name`.
    """
    return bool(
        text
        and (_MARKER.fullmatch(text) or (not may_be_a_name and _MARKER_OR_NAME.fullmatch(text)))
    )
