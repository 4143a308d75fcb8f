"""Extend, bridge, blend and make, on the planted scenes of `tests.described`."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

import engine
from engine.compose.blending import blend
from engine.compose.bridging import bridge, follow, waypoints_of
from engine.compose.diversity import artist_of, song_of
from engine.compose.extending import extend
from engine.compose.making import Voters, make
from engine.compose.wishes import Wishes
from engine.library.records import Track
from engine.query.track_search import find_track, search_tracks
from tests.described import HEADER, in_scene, song
from tests.tables import write_table

TOOLS = {
    "extend": lambda atlas, ends, **how: extend(atlas, ends[0], **how),
    "title": lambda atlas, ends, **how: extend(atlas, "blues", **how),
    "bridge": lambda atlas, ends, **how: bridge(atlas, *ends, **how),
    "follow": lambda atlas, ends, **how: follow(atlas, atlas.sheet.xy[atlas.rows_of(ends)], **how),
    "blend": lambda atlas, ends, **how: blend(atlas, ends, **how),
    "make": lambda atlas, ends, **how: make(atlas, in_scene(atlas.library, "blues"), **how),
}


def ids(found):
    return [each.track.id for each in found]


def bring(library, rows, header=HEADER):
    engine.import_files(library, write_table(library.folder / "more.csv", rows, header))
    return engine.open_atlas(library)


@pytest.mark.parametrize("tool", TOOLS.values(), ids=TOOLS)
def test_every_tool_keeps_the_rules_and_heeds_wishes(tool, described):
    owned = [
        ("o", "Files", *song(scene, n)[:2], f"/m/{scene}{n}.mp3")
        for scene in ("blues", "salsa")
        for n in range(0, 100, 7)
    ]
    atlas = bring(described, owned, [*HEADER[:4], "path"])
    ends = described.find("blues-1"), described.find("salsa-1")
    found = tool(atlas, ends, count=16)
    artists = [each.track.artist for each in found]
    assert len(set(ids(found))) == 16
    assert max(Counter(artists).values()) == 2
    assert all(a != b for a, b in pairwise(artists))
    assert all(each.reason and 0 <= each.score <= 1 for each in found)
    assert tool(atlas, ends, count=16) == found

    first, second, *_ = (each.track for each in found)
    again = tool(atlas, ends, count=8, wishes=Wishes(per_artist=1, kept=[first], rejected=[second]))
    assert second.id not in ids(again)
    assert len({first.artist, *(each.track.artist for each in again)}) == 9
    mine = tool(atlas, ends, count=6, wishes=Wishes(owned=True))
    assert len(mine) == 6
    assert all(each.track.path for each in mine)
    assert not all(each.track.path for each in found)
    with pytest.raises(engine.PlayscapeError, match="1 to 500"):
        tool(atlas, ends, count=501)


def test_extending_stays_in_the_scene_and_repeats_nothing(atlas, scenes, tracks_of):
    own = tracks_of("salsa-3")
    for start in (atlas.library.find("salsa-3"), own, own[:1], "salsa party", "Sol Band 4"):
        assert set(scenes(extend(atlas, start, 10))) == {"salsa"}
    plain = extend(atlas, own, 60, plain=True)
    assert set(scenes(plain)) == {"salsa"}
    assert not {track.id for track in own} & set(ids(plain))
    assert [each.score for each in plain] == sorted((each.score for each in plain), reverse=True)


def test_what_is_kept_and_rejected_steers(atlas, scenes, tracks_of):
    mixed, blues = tracks_of("blues-2")[:6] + tracks_of("salsa-2")[:6], tracks_of("blues-9")[:3]

    def share(**wishes):
        return scenes(extend(atlas, mixed, 30, Wishes(**wishes), plain=True)).count("blues")

    assert share(rejected=blues) < share(passed=blues) < share(kept=blues)


def test_the_dial_runs_from_known_artists_to_new_ones(atlas, tracks_of):
    seed = tracks_of("rock-4")[:5]

    def known(adventure):
        found = extend(atlas, seed, 6, Wishes(adventure))
        return sum(each.track.artist in {track.artist for track in seed} for each in found)

    assert known(0) == 6 > known(0.3) > known(1) == 0


def test_no_version_of_a_song_comes_twice(described, tracks_of):
    own = tracks_of("rock-0")
    takes = [(t.artist, f"{t.title}{end}") for t in own[:3] for end in (" - Live", " (Club Remix)")]
    takes += [("Amp Band 1", f"New{end}") for end in ("", " - 2011 Remaster", " [Radio Edit]")]
    rows = [
        (n, "", *each)
        for n in range(6)
        for each in [*takes, *((t.artist, t.title) for t in own[n:])]
    ]
    atlas = bring(described, rows, HEADER[:4])

    def versions(**how):
        titles = [s.track.title for s in extend(atlas, own, 40, Wishes(per_artist=9), **how)]
        return [title for title in titles if not title[-1].isdigit() and "Duet" not in title]

    assert len(versions(plain=True)) == 8
    assert [title[:3] for title in versions()] == ["New"]


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("The Band|Song", "Band feat. Guest|Sóng (Live at Leeds)", True),
        ("A, B|Song - Acoustic", "A & C|song", True),
        ("A|Suite (Part 1)", "A|Suite (Part 2)", False),
        ("A|Sonata - I. Allegro", "A|Sonata - II. Largo", False),
        ("A|(I Can't) Stay", "A|(I Can't) Go", False),
        ("!!!|One", "???|One", False),
    ],
)
def test_which_tracks_are_one_song(first, second, same):
    one, other = (
        Track(*text.split("|"), (), None, None, n, n) for n, text in enumerate((first, second), 1)
    )
    assert (song_of(one) == song_of(other)) == same
    assert artist_of(replace(one, artist_key=None)) is None


def test_a_bridge_and_a_path_cross_once(atlas, scenes):
    ends = atlas.library.find("blues-5"), atlas.library.find("salsa-5")
    way = scenes(bridge(atlas, *ends, 14))
    assert (way[:3], way[-3:]) == (["blues"] * 3, ["salsa"] * 3)
    assert "blues" not in way[way.index("salsa") :]
    stops = [atlas.library.find(f"{scene}-5") for scene in ("salsa", "mystery", "rock")]
    way = scenes(follow(atlas, atlas.sheet.xy[atlas.rows_of(stops)], 18))
    assert (way[0], way[-1]) == ("salsa", "rock")
    assert "mystery" in way
    assert waypoints_of(np.array([[0, 0], [1, 1], [1, 1.0]])).tolist() == [[0, 0], [1, 1]]
    assert waypoints_of(np.linspace([0, 0], [11, 0], 99))[:, 0] == pytest.approx(
        range(12), abs=1e-3
    )


def test_a_blend_serves_each_owner_and_starts_from_common_ground(atlas, scenes, tracks_of):
    long, short = atlas.library.find("pure-50-rising"), tracks_of("salsa-1")[:4]
    shares = Counter(scenes(blend(atlas, [long, short, "blues"], 18)))
    assert min(shares[scene] for scene in ("rock", "salsa", "blues")) >= 4
    shared = tracks_of("rock-7")[:8]
    found = blend(atlas, [tracks_of(f"{each}-1")[:10] + shared for each in ("salsa", "mystery")], 4)
    assert set(scenes(found)) == {"rock"}
    assert found[0].reason == "In both"


def test_a_playlist_is_made_from_a_query_a_region_and_an_empty_spot(atlas, scenes):
    assert set(scenes(make(atlas, Voters.answering(atlas, "rainy"), 12))) == {"blues"}
    xy = atlas.sheet.xy[atlas.rows_of(in_scene(atlas.library, "salsa"))].mean(axis=0)
    region = atlas.sheet.regions[atlas.sheet.regions_at(*xy)[-1]].name
    for voters in (Voters.in_region(atlas, region), Voters.around(atlas, *xy)):
        assert set(scenes(make(atlas, voters, 12))) == {"salsa"}
    assert len(make(atlas, Voters.around(atlas, 1.9, -1.9), 12)) == 12


def test_without_files_a_person_owns_their_own_playlists(atlas, tracks_of):
    found = extend(atlas, tracks_of("rock-1"), 500, Wishes(owned=True), plain=True)
    assert set(ids(found)) <= {track.id for track in tracks_of("own")}
    assert len(found) > 10
    atlas.library.set_own(2, False)
    with pytest.raises(engine.PlayscapeError, match="no source is marked"):
        extend(atlas, tracks_of("rock-1"), wishes=Wishes(owned=True))


def test_tracks_are_found_by_name(atlas):
    assert find_track(atlas, "amp band 7 - amp song 17").title == "Amp Song 17"
    assert {track.artist for track in search_tracks(atlas, "Sol Band 2", 5)} == {"Sol Band 2"}
    assert len(titles := [track.title for track in search_tracks(atlas, "fog song 4")]) == 11
    assert titles[0] == "Fog Song 4"
    assert search_tracks(atlas, "?") == search_tracks(atlas, "zzz") == []


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda atlas: extend(atlas, []), "Give a playlist"),
        (lambda atlas: extend(atlas, 'qq "zz'), "too little"),
        (lambda atlas: extend(atlas, 9999), "No playlist"),
        (lambda atlas: blend(atlas, [1]), "2 to 8"),
        (lambda atlas: follow(atlas, [[0, 0]]), "2 to 12"),
        (lambda atlas: follow(atlas, [[0, 0], [np.nan, 0]]), "off the map"),
        (lambda atlas: make(atlas, []), "no playlists"),
        (lambda atlas: Voters.answering(atlas, "length:>999"), "No playlist matches"),
        (lambda atlas: Wishes(adventure=2), "from 0 to 1"),
    ],
)
def test_bad_input_names_its_cause(atlas, ask, cause):
    with pytest.raises(engine.PlayscapeError, match=cause):
        ask(atlas)
