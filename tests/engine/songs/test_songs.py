"""A person with one list of liked songs, and no corpus."""

import json
import shutil

import pytest

import engine
from engine.compose import Draft, save_draft, saved_drafts
from explorer.cli import main
from tests.tables import write_table

TASTES = {
    "Metal": ["Metallica", "Slayer", "Megadeth", "Iron Maiden"],
    "Jazz": ["Miles Davis", "John Coltrane", "Thelonious Monk", "Charles Mingus"],
    "World": ["Arijit Singh", "Shreya Ghoshal", "Sonu Nigam", "Pritam"],
}
LIKED = [
    (artist, f"Tune {n} of {artist}", "", 1990 + n, 100 + 20 * n)
    for n in range(3)
    for artists in TASTES.values()
    for artist in artists
]
HEADER = ["artist", "title", "genre", "year", "tempo"]


@pytest.fixture(scope="session")
def liked_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("liked")
    with engine.Library(folder / "library") as library:
        engine.import_files(library, write_table(folder / "Liked.csv", LIKED, HEADER))
        engine.train(library, engine.Settings(preset="quick"))
    return folder / "library"


@pytest.fixture
def space(liked_once, tmp_path):
    with engine.Library(shutil.copytree(liked_once, tmp_path / "liked")) as library:
        yield engine.open_songs(library, engine.open_atlas(library))


def broad_genres(space, suggestions):
    return space.describe([each.track for each in suggestions]).table["broad_genre"].to_list()


def test_a_list_is_split_by_its_music_and_saved_as_one_change(space):
    parts = engine.split(space, space.library.tracks(1), 3)
    artists = {frozenset(track.artist for track in part.tracks): part.name for part in parts}
    assert set(artists) == set(map(frozenset, TASTES.values()))
    assert artists[frozenset(TASTES["World"])] == "Bollywood"
    assert "Metal" in artists[frozenset(TASTES["Metal"])]
    engine.save_playlists_together(space.library, [(part.name, part.tracks) for part in parts])

    space = engine.open_songs(space.library)
    loose = engine.find_song(space, "Black Sabbath - Paranoid")
    [home] = engine.song_profile(space, loose).belongs_in
    assert home.name == artists[frozenset(TASTES["Metal"])]
    engine.undo(space.library)
    assert len(space.library) == 1


def test_discoveries_cover_the_whole_taste_and_a_rejection_is_remembered(space):
    found = engine.discover(space.atlas, 12)
    artists = [each.track.artist for each in found]
    assert len(set(artists) - {artist for artist, *_ in LIKED}) == 12
    assert all(broad_genres(space, found).count(genre) >= 2 for genre in TASTES)
    assert all(any(artist in each.reason for artist, *_ in LIKED) for each in found)
    space.library.notes.reject(found[0].track)
    assert artists[0] not in [each.track.artist for each in engine.discover(space.atlas, 12)]


def test_extend_keeps_to_the_music_and_its_songs_can_be_kept(space, tmp_path):
    library = space.library
    hindi = [track for track in library.tracks(1) if track.artist in TASTES["World"]]
    found = engine.extend(space.atlas, hindi, 10)
    assert broad_genres(space, found) == ["World"] * 10
    tracks = [each.track for each in found]
    names = [(track.artist, track.title) for track in tracks]

    save_draft(library.folder, Draft("Hindi").with_tracks([hindi[0], *tracks]))
    assert saved_drafts(library)[0].tracks == [hindi[0], *tracks]
    saved = engine.save_playlist(library, "Hindi", tracks)
    assert [(track.artist, track.title) for track in library.tracks(saved)] == names
    more = engine.extend(engine.open_atlas(library), hindi, 10, engine.Wishes(new_to_me=True))
    assert {(each.track.artist, each.track.title) for each in more}.isdisjoint(names)


def test_one_list_alone_is_ordered_by_its_music(space):
    ordered = engine.order(space.atlas, space.library.tracks(1)).tracks
    genres = space.describe(ordered).table["broad_genre"]
    assert len(genres.rle()) == 3


def test_a_bridge_of_new_songs_runs_from_one_music_to_the_other(space):
    ends = (
        [t for t in space.library.tracks(1) if t.artist in TASTES[g]] for g in ("Metal", "Jazz")
    )
    found = engine.bridge(space.atlas, *ends, 8, engine.Wishes(new_to_me=True))
    assert broad_genres(space, found)[::7] == ["Metal", "Jazz"]


def test_new_to_me_leaves_out_my_tracks_in_a_corpus(trained, tmp_path):
    trained.set_own(1, False)
    usual = [each.track for each in engine.extend(engine.open_atlas(trained), 1, 10)]
    engine.save_playlist(trained, "Mine", usual)
    new = engine.extend(engine.open_atlas(trained), 1, 10, engine.Wishes(new_to_me=True))
    assert len({each.track.id for each in new} - {track.id for track in usual}) == 10


def test_an_artists_page(space):
    similar = engine.similar_artists(space, "slayer", 15)
    assert {"Metallica", "Megadeth"} <= {each.artist for each in similar}
    assert "Thrash Metal" in similar[0].reason
    profile = engine.artist_profile(space, "METALLICA")
    assert (profile.name, [playlist.name for playlist in profile.playlists]) == (
        "Metallica",
        ["Liked"],
    )
    assert profile.songs[0].title in ("Enter Sandman", "Master of Puppets", "Nothing Else Matters")
    with pytest.raises(engine.PlayscapeError, match="Did you mean Radiohead"):
        engine.artist_profile(space, "radiohed")


def test_a_files_tags_and_then_a_correction_win_over_the_table(library, add):
    add(
        [("Metallica", "A", "Bluegrass"), ("Metallica", "B", "Metal"), ("Nobody", "C", "")],
        HEADER[:3],
    )
    table = engine.open_songs(library).mine.table
    assert table["broad_genre"].to_list() == ["Country", "Metal", None]
    assert table["genre"][1] != "metal"
    library.notes.correct_genres("default", {"Jazz": library.entries(1)[:1]})
    assert engine.open_songs(library).mine.table["broad_genre"][0] == "Jazz"


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("jazz", 12), ("genre:thrash metal year:1990", 3), ("artist:miles davis tempo:>110", 2),
        ("-genre:bollywood", 24), ("tune 1 SLAYER", 1), ("", 36), ("(", 0),
    ],
)  # fmt: skip
def test_a_query_picks_songs(space, query, count):
    assert engine.filter_songs(space.mine, query).sum() == count


def test_the_commands_need_no_model(library, add, capsys):
    def run(*arguments):
        assert main(["--library", str(library.folder), "--json", *arguments]) == 0
        return json.loads(capsys.readouterr().out)

    add(LIKED, HEADER)
    slowest, *_ = run("tracks", "artist:slayer", "--sort", "tempo")
    assert (slowest["genre"], slowest["tempo"]) == ("thrash metal", 100)
    assert "Megadeth" in [each["artist"] for each in run("similar", "--artist", "Slayer")]
    assert len(run("similar", "--track", "Miles Davis - So What", "-k", "4")) == 4
    assert [len(part["tracks"]) for part in run("split", "1", "-k", "3")] == [12] * 3
    first = run("discover", "-n", "5")[0]
    run("discover", "--reject", f"{first['artist']} - {first['title']}")
    assert first["artist"] not in [each["artist"] for each in run("discover", "-n", "5")]


def test_an_empty_library_knows_music_and_says_what_it_lacks(library):
    space = engine.open_songs(library)
    assert len(engine.similar_artists(space, "Nina Simone", 5)) == 5
    with pytest.raises(engine.PlayscapeError, match="music of your own"):
        engine.discover(space)
