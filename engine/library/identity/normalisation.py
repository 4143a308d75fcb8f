"""Reduces the many spellings of an artist or a title to one key.

Only what never changes the recording is dropped: case, accents, punctuation, guest credits and
edition notes. "Live", "Remix" and "Acoustic" stay in the key, so those versions stay apart.
Everything here is a polars expression, because an import normalises millions of titles.
"""

import polars as pl

# Letters that Unicode does not decompose into a base and an accent.
_PLAIN_LETTERS = {
    "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ß": "ss", "æ": "ae", "œ": "oe",
    "ı": "i", "ς": "σ", "♯": "#", "♭": "b",
}  # fmt: skip

_DASH = r"\s[-–—]\s"
_GUEST = r"(?:feat\b\.?|ft\b\.?|featuring\b)"
_EDITION = (
    r"(?:(?:\d{4}[\s-]+)?(?:digital(?:ly)?\s+)?re-?master(?:ed|izad[oa]|ise)?"
    r"(?:\s+(?:in\s+)?\d{4})?(?:\s+(?:version|edition))?(?:\s+\d{4})?"
    r"|(?:explicit\s+|clean\s+)?(?:album|single|lp|original|mono|stereo)\s+version"
    r"|original\s+mix|explicit(?:\s+version)?|bonus\s+track|mono|stereo)"
)
_EDITIONS = rf"{_EDITION}(?:\s*[/;,]\s*{_EDITION})*"
_TITLE_NOISE = (
    rf"[(\[{{]\s*(?:{_GUEST}|with\s)[^)\]}}]*?(?:[)\]}}]|{_DASH})",
    rf"[(\[{{]\s*{_EDITIONS}\s*[)\]}}]",
)
# "(with Halsey)" is a guest, but "(With You)" and "(with strings)" are part of the title.
_NOT_A_GUEST = r"[(\[]with\s+((?:you|me|u|my|your|a|an|love|strings|orchestra|vocals?|intro)\b)"
# In "feat. X Remix" the credit has no clear end, and dropping it would lose the remix.
_GUEST_ON_A_VERSION = (
    rf"(?:\b{_GUEST}|[(\[]with\s)"
    r"([^()\[\]{}\-–—]*\b(?:live|(?:re)?mix|acoustic|edit|version|dub|instrumental)\b)"
)
# "Missing" is a song, and "<MISSING>" is not.
_NOT_A_SONG = r"^[<\[(*_]+(?:missing|title|none|blank)[>\])*_]+$"

# Matched against whole keys.
_NO_VALUE = r"unknown|null|undefined|notavailable|tba|tbd"
_PLACEHOLDER_ARTIST = (
    rf"^(?:{_NO_VALUE}|missing|none|na|va|artist|various|variousartists?|(?:unknown|no)artists?"
    r"|artistunknown|commercial|[?\-–—_.*]*)$"
)
_PLACEHOLDER_TITLE = (
    rf"^(?:{_NO_VALUE}|na|id|(?:unknown|no)(?:title|track|song)|untitledtrack\d*"
    r"|\d*(?:audio)?(?:track|piste|pista|titel|traccia|faixa)(?:no)?\d+|side[ab12]|[ab]side"
    r"|interview|excerpt|liveset|[?\-–—_.*]*)$"
)
# Real titles, but an artist may have one on every album.
ON_MANY_ALBUMS = r"^(?:intro|outro|interlude|skit|untitled)$"
_STATION_TALK = r"musicbehind(?:the)?dj|^listentoyourdj|^yourdjspeaks|^micbreak|^stationid$"


def fold(text: pl.Expr) -> pl.Expr:
    """Lower case without accents. Marks that make a different letter (ガ, कि) are kept."""
    return (
        text.str.normalize("NFKD")
        .str.to_lowercase()
        .str.replace_all(r"[\x{300}-\x{36f}\p{Cf}]", "")
        .str.replace_many(_PLAIN_LETTERS)
    )


def with_keys(tracks: pl.DataFrame) -> pl.DataFrame:
    """Adds `artist_key` and `title_key`, null where the text is absent or a placeholder."""
    artist, title = pl.col("artist_key"), pl.col("title_key")
    talk = (artist.str.contains(_STATION_TALK) | title.str.contains(_STATION_TALK)).fill_null(False)
    album = _alphanumeric(fold(pl.col("album"))).fill_null("")
    return (
        tracks.with_columns(
            artist_key=_lead_artist(fold(pl.col("artist"))),
            title_key=_bare_title(fold(pl.col("title"))),
        )
        .with_columns(pl.when(~is_garbled(key)).then(key) for key in (artist, title))
        .with_columns(_alphanumeric(artist), _alphanumeric(title))
        .with_columns(
            pl.when(~talk & ~artist.str.contains(_PLACEHOLDER_ARTIST)).then(artist),
            pl.when(~talk & ~title.str.contains(_PLACEHOLDER_TITLE)).then(title),
        )
        .with_columns(
            title + pl.when(title.str.contains(ON_MANY_ALBUMS)).then(album).otherwise(pl.lit(""))
        )
    )


def is_placeholder(title: pl.Expr) -> pl.Expr:
    key = _alphanumeric(fold(title).str.replace(_NOT_A_SONG, ""))
    return key.str.contains(f"{_PLACEHOLDER_TITLE}|{_STATION_TALK}")


def is_garbled(name: pl.Expr) -> pl.Expr:
    """Whether an encoding that lacked its script turned most of a name into question marks."""
    return name.map_batches(_are_garbled, pl.Boolean, is_elementwise=True)


def _are_garbled(names: pl.Series) -> pl.Series:
    # Few names get past this, and the full test is slow to compile for each small file.
    marked = names.filter(names.str.contains("[?\ufffd] *[?\ufffd]|^[?\ufffd]")).unique()
    if marked.is_empty():
        return pl.repeat(False, len(names), eager=True)
    head = marked.str.replace(rf"(\S)\s*(?:[(\[]|{_DASH}).*", "$1")
    lost, kept = head.str.count_matches("[?\ufffd]"), head.str.count_matches(r"[\p{L}\p{N}]")
    # "Why???" is a title. A run that follows no letter stands for a word.
    has_lost_word = head.str.contains(r"(?:^|[^\p{L}?!\x{fffd}])[?\x{fffd}]{2}")
    garbled = marked.filter((lost > kept) | (has_lost_word & (2 * lost >= kept)))
    return names.is_in(garbled.implode()).fill_null(False)


def _lead_artist(artist: pl.Expr) -> pl.Expr:
    return (
        artist.str.replace(rf"(\S)(?:\s*;|[\s,]+[(\[{{]?{_GUEST}\s*\S).*", "$1")
        .str.replace(r"^\s*the\s+(\w)", "$1")
        .str.replace(r",\s*the\s*$", "")
    )


def _bare_title(title: pl.Expr) -> pl.Expr:
    title = title.str.replace(_NOT_A_SONG, "").str.replace_all(_NOT_A_GUEST, " with $1")
    title = title.str.replace_all(_GUEST_ON_A_VERSION, " and $1")
    return (
        title.str.replace_all("|".join(_TITLE_NOISE), " ")
        .str.replace_all(rf"(?:{_DASH}|\s*[/;]\s*){_EDITIONS}\s*($|{_DASH}|[/;)\](\[])", "$1")
        .str.replace(r"(\w)\sremastered(?:\s\d{4})?$", "$1")
        .str.replace(rf"\s(?:feat\.?|ft\.|featuring)\s[^(\[{{]+?($|{_DASH}|[(\[{{])", " $1")
    )


def _alphanumeric(text: pl.Expr) -> pl.Expr:
    """Letters and digits alone, unless the name has none: "!!!" is a band."""
    letters = text.str.replace_all(r"&|\s\+\s", "and").str.replace_all(r"[^\p{L}\p{N}\p{M}#]", "")
    return pl.when(letters != "").then(letters).otherwise(text.str.replace_all(r"\s", ""))
