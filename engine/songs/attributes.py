"""Works out a song's artist, genres and language from its tags and the built-in knowledge."""

import polars as pl

from engine.knowledge import (
    FINE_GENRES,
    GENRES,
    artists_at,
    find_artists,
    fine_genre_of,
    genre_of,
    lineage,
    name_keys,
    tags_of,
)

_MAX_GENRES = 4
_BROAD = {genre: lineage(genre)[-1] for genre in FINE_GENRES}
_PLAINEST = {broad: fine_genre_of(broad) or "lo-fi beats" for broad in GENRES}
"""The fine genre that says no more than each broad one."""
_AFTER_THE_LEAD = r"(?i)(?:;|[\s,]+[(\[]?(?:feat|ft|featuring)\b).*"
_SECOND_ACT = r"(?i)(?:;|, | & | feat\.? | ft\.? | x )\s*([^;,]+)"
_VERSION = r"(?i)(.)(?:\s*[(\[（【].*|\s[-–—]\s.*|\s(?:feat|ft)\..*)"
# Japanese mixes kana with Chinese characters, so it is tried first.
_SCRIPTS = {
    "ja": r"[\p{Hiragana}\p{Katakana}]", "ko": r"\p{Hangul}", "zh": r"\p{Han}", "th": r"\p{Thai}",
    "ru": r"\p{Cyrillic}", "hi": r"\p{Devanagari}", "ar": r"\p{Arabic}", "he": r"\p{Hebrew}",
    "el": r"\p{Greek}{3}",
}  # fmt: skip


def with_artists(songs: pl.DataFrame) -> pl.DataFrame:
    """Adds what is known of each credit in `artist`, and `song_id`, which versions of a song share.

    An artist who is not built in takes the genres and the language of a co-credited one who is.
    """
    credit, rows = pl.col("artist"), find_artists(songs["artist"])
    own = artists_at(rows)
    similar = artists_at(rows.fill_null(find_artists(songs["artist"].str.extract(_SECOND_ACT))))
    lead = songs.select(pl.coalesce(own["artist"], credit.str.replace(_AFTER_THE_LEAD, "")))
    text = pl.concat_str(credit, "title", ignore_nulls=True)
    script = pl.coalesce(
        pl.when(text.str.contains(pattern)).then(pl.lit(code)) for code, pattern in _SCRIPTS.items()
    )
    title = pl.col("title").str.replace(_VERSION, "$1").str.normalize("NFKD").str.to_lowercase()
    return songs.with_columns(
        lead=lead.to_series(),
        artist_id=name_keys(lead.to_series()),
        artist_genres=similar["genres"].fill_null([]),
        decade=similar["decade"],
        country=similar["country"],
        language=pl.coalesce(similar["language"], script),
        popularity=own["popularity"],
    ).with_columns(song_id=pl.col("artist_id") + " " + title.str.replace_all(r"[^\p{L}\p{N}]", ""))


def with_genres(songs: pl.DataFrame) -> pl.DataFrame:
    """Adds `genres`, `genre` and `broad_genre`, from `corrected`, `tags` and `artist_genres`."""
    sources = ["corrected", "tags", "artist_genres"]
    distinct = songs.select(sources).unique()
    genres = pl.Series([_genres(*row) for row in distinct.rows()], dtype=pl.List(pl.String))
    songs = songs.join(
        distinct.with_columns(genres=genres),
        sources,
        "left",
        nulls_equal=True,
        maintain_order="left",
    )
    first = pl.col("genres").list.first()
    return songs.with_columns(genre=first, broad_genre=first.replace_strict(_BROAD, default=None))


def _genres(corrected: str | None, tags: str | None, built_in: list[str]) -> list[str]:
    """A correction wins over tags, and tags over the table, which may still make either finer."""
    tagged = [genre for tag in tags_of(tags or "") if (genre := _tag_genre(tag))]
    genres = built_in
    if tagged:
        broad = {_BROAD[genre] for genre in tagged}
        finer = [genre for genre in built_in if _BROAD[genre] in broad]
        # "Pop" says less than the table's "mandopop", and does not contradict it.
        genres = sorted([*tagged, *finer], key=lambda genre: genre in _PLAINEST.values())
    if corrected:
        agreeing = [genre for genre in genres if _BROAD[genre] == corrected]
        genres = agreeing or [_PLAINEST[corrected]] if corrected in _PLAINEST else []
    return list(dict.fromkeys(genres))[:_MAX_GENRES]


def _tag_genre(tag: str) -> str | None:
    fine, broad = fine_genre_of(tag), genre_of(tag)
    if broad is None or (fine and (fine == tag or _BROAD[fine] == GENRES[broad])):
        return fine
    return _PLAINEST[GENRES[broad]]
