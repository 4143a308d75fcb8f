import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import BadFileError
from engine.formats import registry
from engine.formats.collector import NO_TRACK
from engine.formats.context import ParseContext
from engine.formats.corpora import aotm, nowplaying, playlist2vec
from engine.formats.inputs import find_files
from tests.engine.sources import layouts

PLAYLISTS = {
    "Café 'n' more": [("Royce Da 5'9\"", 'Return of the "G"'), ("Björk", "Jóga),(live")],
    'The "B" list': [("Björk", "Jóga),(live"), ("NULL", "AC\\DC\\n"), ("Tyler, The Creator", "7")],
}
HEADS = {
    aotm: gzip.decompress(layouts.aotm(PLAYLISTS)),
    nowplaying: (layouts.NOWPLAYING_HEADER + '"a1","Björk","Jóga","Café"\n').encode(),
    playlist2vec: layouts.playlist2vec(PLAYLISTS),
}


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")

    def parse_content(reader, content):
        content = content.encode() if isinstance(content, str) else content
        file = folder / ("corpus.zip" if content.startswith(b"PK") else "corpus")
        file.write_bytes(content)
        return registry.parse(ParseContext(find_files(file)[-1], b"", lambda: None), reader.FORMAT)

    return parse_content


def contents(found):
    songs = found.spellings.select("artist", "title")
    names = enumerate(found.playlists["playlist_name"])
    return {name: songs[found.entries_of(row)].rows() for row, name in names}


@pytest.mark.parametrize("reader", HEADS)
def test_each_reader_recognises_its_own_layout_alone(reader):
    others = [b"artist,title\nA,B\n", b'[{"name": "x", "playlist": []}]', b"-- MySQL dump\n", b""]
    heads = [*HEADS.values(), *others]
    assert [head for head in heads if reader.recognises(head)] == [HEADS[reader]]


@pytest.mark.parametrize("batch", [1, 1 << 20])
@pytest.mark.parametrize(
    ("reader", "write", "batch_size"),
    [
        (aotm, layouts.aotm, "_MIXES_IN_BATCH"),
        (nowplaying, layouts.nowplaying, "_BATCH_CHARACTERS"),
        (playlist2vec, layouts.playlist2vec, "_BATCH_BYTES"),
    ],
)
def test_awkward_text_survives_in_batches_of_any_size(
    parse, monkeypatch, reader, write, batch_size, batch
):
    monkeypatch.setattr(reader, batch_size, 70 * batch if reader is nowplaying else batch)
    found = parse(reader, write(PLAYLISTS))
    assert contents(found) == PLAYLISTS
    assert found.ordered == (reader is aotm)
    assert not found.skipped


def test_mixes_are_read_across_windows_and_namesakes_stay_apart(parse, monkeypatch):
    monkeypatch.setattr(aotm, "MAX_MIX_CHARACTERS", 700)
    mixes = [layouts.mix(number, [("Low", f"Song {number}")]) for number in range(50)]
    mixes[3]["playlist"] += [[["Low", "Matched"], "SOABC12"], [["", ""], None], None]
    found = parse(aotm, json.dumps(mixes, indent=1))
    assert found.playlists["playlist_id"].to_list() == [str(number) for number in range(50)]
    assert found.spellings[found.entries_of(3)]["track_id"].to_list() == [None, "SOABC12"]
    assert found.skipped == {NO_TRACK: 2}


def test_nowplaying_keeps_users_apart_and_counts_broken_lines(parse):
    lines = ['"a","Low","Medley: "One","Two"","Starred"', '"b","Low","Words","Starred"', ""]
    lines += ['"b","Low","Words",""', '"b","Low","Cut', '"b","","","Starred"']
    found = parse(nowplaying, layouts.NOWPLAYING_HEADER + "\r\n".join(lines))
    assert found.playlists.select("owner", "playlist_name").rows() == [
        ("a", "Starred"),
        ("b", "Starred"),
        ("b", "Untitled"),
    ]
    assert found.spellings["title"].to_list() == ['Medley: "One","Two"', "Words"]
    assert found.skipped == {nowplaying.BROKEN_ROW: 1, NO_TRACK: 1}


def test_the_real_head_of_nowplaying(parse, real_data):
    content = (real_data / "files/nowplaying/spotify_dataset-head.csv").read_bytes()
    found = parse(nowplaying, content)
    assert nowplaying.recognises(content)
    assert (len(found.playlists), len(found.entries) + found.skipped.total()) == (40, 10_000)
    songs = contents(found)["Everything at once"]
    assert ("The Gaslight Anthem", '"45"') in songs
    # A CSV reader loses this row, and counts 9,999.
    assert ("SNAP!", 'Rhythm Is A Dancer - Original 12"') in songs


def test_a_guest_does_not_take_the_track_from_the_albums_artist(parse):
    tables = layouts.tables_of({"Mix": [("Lead", "Duet"), ("Lead", "Solo")]})
    guest = layouts.spotify_id("A", 0)
    tables["artist"].append((guest, "Guest", None))
    tables["track_artist1"].insert(0, (tables["track"][0][0], guest))
    spellings = parse(playlist2vec, layouts.dump(tables)).spellings
    assert spellings.select("artist", "title", "album", "duration_ms", "track_id").row(0) == (
        ("Lead", "Duet", "Collected", "200000", layouts.spotify_id("t", 0))
    )


@given(st.text("a'\"\\n),(;é", min_size=1))
def test_any_title_survives_the_dumps_escapes(parse, title):
    playlists = {title: [("Low", title), (title, "Words")]}
    assert contents(parse(playlist2vec, layouts.playlist2vec(playlists))) == playlists


@pytest.mark.parametrize(
    ("reader", "content", "cause"),
    [
        (aotm, HEADS[aotm][:-30], "mix 2: it is damaged, cut short"),
        (aotm, HEADS[aotm][:-1], "mix 3: the list is damaged or cut short"),
        (aotm, b'[{"mix_id": 1, "playlist": 5}]', "mix 1: it has no mix_id and playlist"),
        (nowplaying, HEADS[nowplaying].decode().encode("cp1252"), "not UTF-8"),
        (playlist2vec, HEADS[playlist2vec][:-80], r"line \d+: the statement is cut short"),
        (playlist2vec, HEADS[playlist2vec].rpartition(b"UNLOCK")[0], "inside the table track_pl"),
        (
            playlist2vec,
            HEADS[playlist2vec].partition(b"CREATE TABLE `track`")[0],
            "cut short before",
        ),
        (playlist2vec, layouts.dump({"album": [("a", "b")]}), "line 6: .* album is not as"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_damaged_file_is_refused_with_its_cause(parse, reader, content, cause):
    with pytest.raises(BadFileError, match=cause):
        parse(reader, content)
