import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.query.parser import FIELDS, Term, parse_query
from tests.described import in_scene


@pytest.fixture
def ids(atlas):
    def source_ids(query, k=500, **options):
        return [
            match.playlist.source_id for match in engine.ask(atlas, query, k, **options).matches
        ]

    return source_ids


def scenes(source_ids):
    return {id.split("-")[0] for id in source_ids}


def test_the_thesis_example(atlas, ids):
    query = 'like:"Mixed 20 arch" length:~50 genre:blues genre:rock tempo:rising'
    assert ids(query) == ["mixed-50-rising"]
    # The fourth scene has no tempos, one playlist has too few, and one source has no order.
    assert (
        f"judged for {len(atlas.ids) - 42} of {len(atlas.ids)} "
        in engine.ask(atlas, query).notes[-1]
    )


def test_a_trend_needs_order_and_half_the_tempos(atlas, described, ids):
    for query in ("tempo:rising", "-tempo:rising"):
        assert not {"own", "half-timed"} & set(ids(query))
    assert [id[9:] for id in ids("tempo:falling name:mixed")] == ["falling"] * 3
    assert [id[9:] for id in ids("tempo:steady name:mixed")] == ["arch"] * 3
    described.set_ordered(2, True)
    assert "own" in ids("tempo:rising")


def test_filters_apply_before_the_cut(ids):
    assert ids('like:"salsa night 0" track:Duet', k=1) == ["odd"]


def test_words_reach_playlists_that_do_not_have_them(ids):
    found = ids("rainy sunday", k=30)
    assert scenes(found) <= {"blues", "mixed", "own"}
    assert len(found) > 8


def test_likeness_and_arithmetic(atlas, described, ids):
    assert scenes(ids('like:Journey -like:"Blues"', k=10)) <= {"salsa", "copy"}
    assert scenes(ids('like:Journey -like:"Latin"', k=10)) <= {"blues", "mixed"}
    assert "rock-3" not in ids("like:rock party 3")
    assert ids("like:this", this=described.find("rock party 3")) == ids("like:rock party 3")
    described.notes.save_selection("Foggy", in_scene(described, "mystery")[:5])
    assert scenes(ids("like:foggy", k=20)) == {"mystery"}
    assert len(ids("in:Foggy")) == 5


def test_like_takes_an_artist_and_leaves_out_its_own_examples(atlas, described, ids):
    assert scenes(ids("like:fog band 2", k=20)) == {"mystery"}
    some = in_scene(described, "rock")[:10]
    answer = engine.ask(atlas, "like:this", this=some)
    assert not set(some) & set(answer.everything)
    assert answer.notes[0] == "like:this means 10 playlists."


def test_what_matches_does_not_depend_on_how_many_are_asked_for(atlas):
    for query in ("rainy", "like:Journey"):
        few, many = (engine.ask(atlas, query, k).everything.tolist() for k in (2, 150))
        assert few == many


def test_an_artist_is_found_everywhere_even_as_a_guest(atlas, described):
    postings = [
        playlist.id
        for playlist in described
        if any("Sol Band 3" in f"{t.artist} {t.title}" for t in described.tracks(playlist))
    ]
    assert described.find("odd").id in postings
    for query in ("sol band 3", "artist:SÓL BAND 3", "Artist: “Sol Band 3”"):
        assert engine.ask(atlas, query, k=3).everything.tolist() == postings


@pytest.mark.parametrize(
    ("query", "same_as"),
    [
        ('track:"Amp Band 7 - Amp Song 17"', "track:amp song 17"),
        ("amp song 17 by amp band 7", "track:amp song 17"),
        ("length:40-60", "length:40..60"),
        ("LENGTH>=50", "length:50+"),
        ("genre:salsa", "genre:Latin>=10%"),
        ("genre: blues > 60 %", "genre:blues>60%"),
        ("year:50s", "year:1950..1959"),
        ("playlists with genre:rock and length > 40 tracks", "genre:rock length:>40"),
        (
            "(genre:blues or latin), length:20 to 32",
            "-genre:unknown>20% -genre:rock>90% length:20..32",
        ),
        ("source:2 OR name:half timed", "name:own or half"),
        ("name:mixed not tempo:rising", "name:mixed -tempo:rising"),
        ("amp band 1 sol band 3", "track:duet"),
        ("source:mine", "source:2"),
        ("-source:corpus", "source:mine.csv"),
    ],
)
def test_two_ways_to_say_one_thing(ids, query, same_as):
    assert sorted(ids(query)) == sorted(ids(same_as)) != []


@pytest.mark.parametrize(
    "text", ['12"', "(夜)", "[Re:Zero]", '12" (夜) [Re:Zero] <b>=1+1', '"re zero']
)
def test_ordinary_text_just_works(ids, text):
    assert "odd" in ids(text)


@pytest.mark.parametrize(
    ("query", "spot", "cause"),
    [
        ("rock genre:bluse", "bluse", "Did you mean “Blues”"),
        ("length:long rock", "long", "number of tracks"),
        ('rock like:"Road', '"Road', "not closed"),
        ("artist: length:5", "artist: ", "needs a value"),
        ("tempo:quick", "quick", "rising, falling"),
        ("like:zzzz", "zzzz", "No playlist"),
        ("like:this", "this", "picked"),
        ("year:19", "19", "1990s"),
        ("x" * 2001, "x", "at most"),
    ],
)
def test_an_error_points_at_the_spot(atlas, query, spot, cause):
    with pytest.raises(engine.QueryError, match=cause) as raised:
        engine.ask(atlas, query)
    assert query[raised.value.start : raised.value.end] == spot


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("rock gen", "rock genre:"),
        ("genre:hip", 'genre:"Hip Hop"'),
        ("x -artist:delta band", 'x -artist:"Delta Band 0"'),
        ('like:"Jour', "like:Journey"),
        ("due", 'track:"Duet (feat. Sol Band 3)"'),
    ],
)
def test_completion(atlas, typed, offered):
    assert offered in [typed[: found.start] + found.text for found in engine.complete(atlas, typed)]


@given(st.sampled_from(list(FIELDS)), st.text(min_size=1), st.booleans())
def test_a_written_term_reads_back(field, value, negated):
    [term] = parse_query(str(Term(field, value, negated)))
    assert (term.field, term.value, term.negated) == (field, value, negated)


def test_any_text_gets_an_answer_or_a_located_error(atlas):
    pieces = [
        *(f"{field}:" for field in FIELDS),
        *"\"'“-~>\\() %",
        "..",
        "50",
        "rock",
        "this",
        "Journey",
    ]

    @given(
        st.lists(st.sampled_from(pieces) | st.text(max_size=3), min_size=1)
        .map("".join)
        .filter(str.strip)
    )
    def answers(query):
        assert all(found.start <= len(query) for found in engine.complete(atlas, query))
        try:
            assert len(engine.ask(atlas, query, k=3).matches) <= 3
        except engine.QueryError as error:
            assert 0 <= error.start < error.end <= len(query)

    answers()


def test_trends_in_exportify_files_agree_with_a_direct_fit(library, real_data):
    engine.import_files(library, real_data / "files" / "exportify")
    engine.train(library, engine.Settings(preset="quick"))
    atlas = engine.open_atlas(library)
    assert "judged for 2 of 4" in engine.ask(atlas, "tempo:rising").notes[0]
    for name in ("net-liked-bom", "net-undefined"):
        tempos = pl.read_csv(real_data / "files" / "exportify" / f"{name}.csv", infer_schema=False)[
            "Tempo"
        ]
        tempos = tempos.cast(float, strict=False).to_numpy()
        places = np.linspace(0, 1, len(tempos))
        rise = np.polyfit(places[tempos > 0], tempos[tempos > 0], 1)[0]
        assert atlas.traits.rise[atlas.rows_of(library.find(name))[0]] == pytest.approx(
            rise, abs=0.05
        )
