"""What a contributor must keep true of the tables in `assets/knowledge`."""

from importlib.resources import files

import polars as pl
import pytest

from engine.knowledge import (
    FINE_GENRES,
    GENRES,
    artists_at,
    find_artists,
    fine_genre_of,
    known_artists,
    known_songs,
    lineage,
    name_keys,
)


def test_the_genres_are_a_sorted_tree_under_the_broad_ones():
    assert sorted(FINE_GENRES) == FINE_GENRES
    assert {lineage(genre)[-1] for genre in FINE_GENRES} == set(GENRES)
    assert [genre for genre in FINE_GENRES if fine_genre_of(genre, whole=True) != genre] == []


@pytest.mark.parametrize("table", [known_artists, known_songs])
def test_a_table_is_sorted_by_artist(table):
    names = table()["artist"].to_list()
    assert names == sorted(names, key=lambda name: (name.casefold(), name))


def test_each_artist_has_valid_fields():
    valid = (
        pl.col("genres").list.len().is_between(1, 4),
        pl.col("genres").list.eval(pl.element().is_in(FINE_GENRES)).list.all(),
        pl.col("popularity").is_between(1, 5).fill_null(False),
        pl.col("decade") % 10 == 0,
        pl.col("country").str.contains("^[A-Z]{2}$"),
        pl.col("language").str.contains("^([a-z]{2,3}|-)$"),
    )
    assert known_artists().filter(~pl.all_horizontal(valid))["artist"].to_list() == []


def test_no_name_stands_for_two_artists():
    names = known_artists().select(pl.concat_list("artist", "aliases").explode()).to_series()
    keys = name_keys(names)
    assert names.filter(keys.is_duplicated() | keys.is_null()).to_list() == []


def test_each_song_is_listed_once_under_an_artists_main_name():
    songs = known_songs()
    assert songs.join(known_artists(), "artist", "anti")["artist"].to_list() == []
    assert not songs["artist", "title"].is_duplicated().any()


@pytest.mark.parametrize(
    ("credit", "artist"),
    [
        ("BEYONCE feat. Jay-Z", "Beyoncé"),
        ("周杰倫", "Jay Chou"),
        ("Drake, Nobody Atall", "Drake"),
        ("Earth, Wind & Fire", "Earth, Wind & Fire"),
        ("Nobody Atall", None),
    ],
)
def test_a_credit_leads_to_its_artist(credit, artist):
    assert artists_at(find_artists(pl.Series([credit])))["artist"].to_list() == [artist]


@pytest.mark.parametrize(
    ("tag", "genre"), [("Canadian Pop-Punk", "pop punk"), ("Rap", "hip hop"), ("seen live", None)]
)
def test_a_tag_leads_to_its_fine_genre(tag, genre):
    assert fine_genre_of(tag) == genre


def test_the_table_knows_every_artist_of_the_sample():
    catalogue = files("playscape_assets") / "sample" / "catalogue.tsv"
    artists = pl.read_csv(catalogue.read_bytes(), separator="\t", quote_char=None)
    assert artists["artist"].filter(find_artists(artists["artist"]).is_null()).to_list() == []
