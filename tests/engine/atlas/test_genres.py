from collections import Counter

import pytest

import engine
from engine.knowledge.broad_genres import GENRE_SETS, GENRES, genre_of, tags_of
from tests.described import HEADER, in_scene, song
from tests.tables import write_table


def genres_in(atlas, scene):
    ids = in_scene(atlas.library, scene)
    return Counter(genre for id in ids for genre in engine.course_of(atlas, id).genres)


def genre_in(atlas, scene):
    """That of 97% of its entries, or None. Some playlists mix scenes, so a track may stray."""
    found = genres_in(atlas, scene)
    [(genre, count)] = found.most_common(1)
    return genre if count >= 0.97 * found.total() else None


def clusters_by(atlas, word):
    def is_mostly(cluster):
        return 2 * sum(name.startswith(word) for name in cluster.artists) > len(cluster.artists)

    return [cluster.number for cluster in filter(is_mostly, engine.clusters_of(atlas))]


@pytest.mark.parametrize(
    ("tag", "genre"),
    [
        ("pop rap", "Hip Hop"), ("Hip-Hop", "Hip Hop"), ("latin pop", "Latin"),
        ("country rock", "Rock"), ("k-pop boy group", "K-pop"), ("Lo-Fi Beats", "Lo-fi"),
        ("rock en español", "Latin"), ("R&B", "R&B"), ("escape room", None), ("therapy", None),
    ],
)  # fmt: skip
def test_a_tag_points_to_a_genre(tag, genre):
    assert genre_of(tag) == (genre and GENRES.index(genre))


@pytest.mark.parametrize("cell", ["Soul; Funk", "soul,funk", "['soul', 'funk']", "SOUL / FUNK"])
def test_a_cell_may_list_tags(cell):
    assert tags_of(cell) == ["soul", "funk"]


def test_tags_and_names_reach_untagged_tracks_and_unknown_stays_unknown(atlas):
    for scene, genre in (("blues", "Blues"), ("rock", "Rock"), ("salsa", "Latin")):
        assert genre_in(atlas, scene) == genre
    assert set(genres_in(atlas, "mystery")) == {"Unknown"}


@pytest.mark.parametrize(
    "text", ["artist,genre\n{}\n", "Genres by artist\n\nArtist Name;Followers;Genres\n{}\n"]
)
def test_an_artist_table_gives_genres_and_no_playlists(described, tmp_path, text):
    between = ";7;" if ";" in text else ","
    rows = "\n".join(f"the FOG band {n}{between}cool jazz" for n in range(0, 10, 2))
    (tmp_path / "genres.csv").write_text(text.format(rows))
    before, report = len(described), engine.import_files(described, tmp_path / "genres.csv")
    assert (report.artists, report.playlists, len(described)) == (5, 0, before)
    found = genres_in(engine.open_atlas(described), "mystery")
    assert found["Jazz"] > 0.6 * found.total()
    assert set(found) <= {"Jazz", "Unknown"}


def test_a_correction_outlives_the_model_and_can_be_taken_back(atlas, described):
    engine.correct_genres(atlas, dict.fromkeys(clusters_by(atlas, "Fog"), "folk"))
    assert atlas.is_behind
    engine.train(described, engine.Settings(seed=5))
    later = engine.open_atlas(described)
    assert genre_in(later, "mystery") == "Folk"
    assert set(genres_in(later, "blues")) == {"Blues"}
    engine.correct_genres(later, dict.fromkeys(clusters_by(later, "Fog")))
    assert set(genres_in(engine.open_atlas(described), "mystery")) == {"Unknown"}


def test_the_thesis_set_has_nine_genres_and_leaves_the_rest_unknown(atlas, described):
    assert len(GENRE_SETS["thesis"]) == 9
    corrections = dict.fromkeys(clusters_by(atlas, "Sol"), "Jazz")
    engine.correct_genres(
        atlas, corrections | dict.fromkeys(clusters_by(atlas, "Fog"), "Punk"), "thesis"
    )
    nine = engine.open_atlas(described)
    assert [genre_in(nine, scene) for scene in ("salsa", "mystery")] == ["Unknown", "Rock"]


def test_newcomers_are_described_and_hide_their_older_versions(described, tmp_path):
    file, rows = tmp_path / "new.csv", [("new", "New", *song("salsa", n)) for n in range(8)]
    engine.import_files(described, write_table(file, rows, HEADER))
    engine.train(described, engine.Settings(preset="quick"))
    rows += [
        ("new", "New", "Novel Act", f"Tune {n}", "bebop", "2/3/1961", "99,5") for n in range(9)
    ]
    engine.import_files(
        described, write_table(file, [*rows, ("later", "Later", *song("blues", 2))], HEADER)
    )
    atlas = engine.open_atlas(described)
    new, later = atlas.rows_of([described.find("New"), described.find("Later")])
    traits = atlas.traits
    assert [atlas.genres[genre] for genre in traits.genre[[new, later]]] == ["Jazz", "Blues"]
    assert (traits.length[new], traits.year[new], traits.tempo[new]) == (17, 1961, 99.5)
    assert [match.playlist.name for match in engine.ask(atlas, "artist:novel act").matches] == [
        "New"
    ]
