import csv
import gzip
import io
import json
import re
from contextlib import suppress
from decimal import Decimal

import polars as pl
import pyarrow as pa
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.errors import BadFileError
from engine.formats.inputs import find_files
from engine.formats.registry import parse_file
from engine.formats.tables import delimited

CLEAN = """playlist_id,playlist_name,position,artist,title
a,Café,0,Björk,Jóga
a,Café,1,"Tyler, The Creator",NA
b,Two,0,Royce,"12"" mix"
"""
EXPECTED = {
    "Café": [("Björk", "Jóga"), ("Tyler, The Creator", "NA")],
    "Two": [("Royce", '12" mix')],
}


@pytest.fixture(scope="module")
def parse(tmp_path_factory):
    file = tmp_path_factory.mktemp("reading") / "list.csv"

    def parse_content(content):
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return parse_file(*find_files(file))

    return parse_content


def contents(found):
    songs = found.spellings.select("artist", "title")
    names = enumerate(found.playlists["playlist_name"])
    return {name: songs[found.entries_of(row)].rows() for row, name in names}


def separated_by(separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(csv.reader(CLEAN.splitlines()))
    return text.getvalue()


def parquet():
    packed = io.BytesIO()
    pl.read_csv(CLEAN.encode()).write_parquet(packed)
    return packed.getvalue()


def by_arrow(more=None, **options):
    columns = pl.read_csv(CLEAN.encode()).to_dict(as_series=False) | (more or {})
    pyarrow.parquet.write_table(pa.table(columns), packed := io.BytesIO(), **options)
    return packed.getvalue()


SAVES = {
    "clean": CLEAN,
    "semicolons": separated_by(";"),
    "tabs": separated_by("\t"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "gzip": gzip.compress(CLEAN.encode()),
    "parquet": parquet(),
    "gzipped parquet": gzip.compress(parquet()),
    "parquet in row groups": by_arrow(row_group_size=1),
    "parquet with prefixes": by_arrow(
        use_dictionary=False, column_encoding={"title": "DELTA_BYTE_ARRAY"}
    ),
    "parquet with lists": by_arrow({"artist": [["Björk"], ["Tyler, The Creator"], ["Royce"]]}),
    "parquet with odd types": by_arrow(
        {
            "cover": [b"\xff"] * 3,
            "added": pa.array([2**31 - 1] * 3, pa.date32()),
            "by": [{"name": "x"}] * 3,
            "tempo": pa.array([Decimal(90)] * 3, pa.decimal256(60)),
        }
    ),
    "title above": "My playlists, 2024\n\n" + CLEAN,
    "empty rows": CLEAN.replace("\nb", "\n\n,,,,\n  \nb"),
    "other names": CLEAN.replace(CLEAN.split()[0], "PID,Playlist,Pos,Artist Name(s), TRACK NAME"),
    "total row": CLEAN + "Total,,3,,\n",
    "header again": CLEAN.replace("\nb", f"\n{CLEAN.split()[0]}\nb"),
    "rows out of order": "\n".join(CLEAN.splitlines()[i] for i in (0, 2, 3, 1)),
    "name given once": CLEAN.replace("Café,1", ",1"),
    "unescaped quote": CLEAN.replace('"12"" mix"', '12" mix'),
    "space after commas": re.sub(r"(?<=[a-z0-9é\"]),(?! The)", ", ", CLEAN),
    "short rows": CLEAN.replace("title", "title,album").replace("Jóga", "Jóga,Homogenic"),
    "comma after rows": CLEAN.replace("\n", ",\n").replace(",\n", "\n", 1),
}


@pytest.mark.parametrize("save", SAVES)
def test_every_way_of_saving_reads_the_same(parse, save):
    assert contents(parse(SAVES[save])) == EXPECTED


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "b,Two,1,Too,many,values\n", "line 5: the row has 6 values, and the header has 5"),
        (CLEAN + "b,Two,1,A,B,\n", "line 5: the row has 6 values"),
        (CLEAN + "b,Two\n", "line 5: the row has 2 values"),
        ("Title\n\n" + CLEAN + "\nb,Two,first,A,B\n", "line 8: the position 'first' is not a"),
        (CLEAN + 'b,Two,1,A,"Two\nlines"\n,,2,A,B\n', "line 7: the row does not say which"),
        (CLEAN + 'b,Two,1,A,"Open\nb,Two,2,A,"Shut"\n', "line 5: a quote opens here"),
        (CLEAN + 'b,Two,1,A,"Open\nb,Two,2,A,B\n', "line 5: a quote opens here"),
        (CLEAN + f"b,Two,1,A,{'x' * 100_001}\n", "line 5: a value is longer than"),
        ('playlist,title,note\nP,a,"12 inch\nP,b,\nP,c,\n', "line 2: a quote opens here"),
        ("id,source_id,name,x,y\n1,1,Gym,0,0\n", "no header names a column"),
        ("colour,size\nred,1\n", "line 1: no header names a column of track titles"),
        (CLEAN.split()[0], "it holds no playlists"),
        ("", "it is empty"),
        ('<?xml version="1.0"?>\n<track>\n<title>\n', "line 4: it is not valid XML"),
        (bytes(range(256)) * 20, "it is not text"),
        (gzip.compress(CLEAN.encode())[:-20], "damaged or cut short"),
        (parquet()[:-20], "cannot be read as a Parquet table"),
        (by_arrow(compression="none").replace(b"Royce", b"Ro\xffce"), "as a Parquet table"),
        (by_arrow({"title": [["a"]] * 3}), "the column 'title' holds lists or records"),
        ('{"playlists":\n[{"pid": 1,}]}', "line 2: it is not valid JSON"),
        ('{"playlists": [{"pid": 1}]}', "playlist 1: it has no list of tracks"),
        ("[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_bad_file_is_refused_with_its_name_line_and_cause(parse, content, message):
    with pytest.raises(BadFileError, match=rf"list\.csv.*{re.escape(message)}"):
        parse(content)


def test_batches_join_up(parse, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 200)
    monkeypatch.setattr(delimited, "_BLOCKS_IN_BATCH", 2)
    monkeypatch.setattr(delimited, "_LINES_IN_BATCH", 9)
    rows = [(f"List {n % 7}", f"Artist {n % 5}", f"Song {n * n % 31}") for n in range(300)]
    text = "playlist,artist,title\n" + "".join(",".join(row) + "\n" for row in rows)
    expected = {name: [row[1:] for row in rows if row[0] == name] for name, *_ in rows}
    assert contents(parse(text)) == expected
    with pytest.raises(BadFileError, match="line 302"):
        parse(text + ",Nameless,Row\n")


def test_a_table_with_no_playlist_column_is_one_playlist_named_after_the_file(parse):
    assert contents(parse("Artist,Title\nA,B\nA,B\n")) == {"list": [("A", "B"), ("A", "B")]}


def test_utf_8_is_never_taken_for_another_encoding(parse):
    name = "蔼弧霖抵" * 2
    assert list(contents(parse(CLEAN.replace("Café", name)))) == [name, "Two"]


@pytest.mark.parametrize(
    "table",
    [
        "Playlist,Track,Name,Artist\nGym,1,SOS,ABBA",
        "Playlist,Title,Artist,Track\nGym,SOS,ABBA,",
        "id,name,artist_name,track_name\n1,Gym,ABBA,SOS",
        "name,artist,title\nGym,ABBA,SOS",
        "playlist_id,title,artist,track\n1,Gym,ABBA,SOS",
        "playlist,name,artist,track\n1,Gym,ABBA,SOS",
        'playlist,artist,title,about\nGym,ABBA,SOS,"Loud,\nfast, fun"',
    ],
)
def test_vague_column_names_are_read_by_their_company(parse, table):
    assert contents(parse(table)) == {"Gym": [("ABBA", "SOS")]}


@pytest.mark.parametrize(
    "table",
    [
        "playlist,position,title\nChill,1,a\nChill,2,b\nChill,1,c\nChill,2,d",
        "playlist_id,playlist_name,title\n1,Gym,a\n1,,b\n1,Wedding,c\n1,Wedding,d",
        "playlist_id,user_id,title\nx,ann,a\nx,bob,b\ny,ann,c\ny,ann,d",
    ],
)
def test_playlists_are_neither_fused_nor_split(parse, table):
    found = parse(table)
    assert found.offsets.tolist() == [0, 2, 4]
    assert found.spellings["title"][found.entries].to_list() == list("abcd")


def test_tab_separated_titles_keep_their_quotes(parse):
    found = parse('artist\ttitle\nBowie\t"Heroes" - Live\n')
    assert contents(found) == {"list": [("Bowie", '"Heroes" - Live')]}


def test_two_people_may_use_one_name(parse):
    found = parse("user_id,playlistname,artistname,trackname\n1,Starred,A,B\n2,Starred,C,D\n")
    assert found.playlists["owner"].to_list() == ["1", "2"]
    assert not found.ordered


def test_a_row_with_no_track_is_counted_as_skipped(parse):
    found = parse(CLEAN + "b,Two,1,,\n")
    assert contents(found) == EXPECTED
    assert found.skipped == {"the row names no track": 1}


@pytest.mark.parametrize("irregular", ["", "  \n"])
def test_every_row_that_is_not_empty_is_accounted_for(parse, irregular):
    found = parse(f"artist,title,added\nA,B,1\n,,2\n, ,\n{irregular}artist,title,added\n")
    assert (len(found.entries), found.skipped.total()) == (1, 1)
    assert found.passed_over == {"repeated headers": 1}


@pytest.mark.parametrize(
    ("header", "titles", "ordered"),
    [
        ("title", "qwertyuiopas", True),
        ("title", "abcdefghijkl", False),
        ("title", "aBcDeFgHiJkL", False),
        ("track_id", range(5, 17), False),
        ("title", "abc", True),
    ],
)
def test_sorted_rows_mean_no_order(parse, header, titles, ordered):
    assert parse(f"playlist,{header}\n" + "".join(f"p,{t}\n" for t in titles)).ordered == ordered
    with_positions = "".join(f"p,{n},{t}\n" for n, t in enumerate(titles))
    assert parse(f"playlist,position,{header}\n{with_positions}").ordered


def test_million_playlist_slice(parse):
    tracks = [
        {"pos": 1, "artist_name": "B", "track_name": "Second", "duration_ms": 1000},
        {"pos": 0, "artist_name": "A", "track_name": "First"},
    ]
    playlists = [{"pid": 0, "name": "Trip", "tracks": tracks}, {"pid": 1, "name": "", "tracks": []}]
    found = parse(json.dumps({"info": {}, "playlists": playlists}))
    assert contents(found) == {"Trip": [("A", "First"), ("B", "Second")], None: []}
    assert found.playlists["playlist_id"].to_list() == ["0", "1"]
    assert found.skipped.total() == 0


words = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=12)


@given(st.lists(st.tuples(st.sampled_from(["x", "y", "z"]), words, words), min_size=1, max_size=20))
def test_any_text_survives(parse, rows):
    text = io.StringIO()
    csv.writer(text).writerows([("playlist", "artist", "title"), *rows])
    expected = {name: [row[1:] for row in rows if row[0] == name] for name, *_ in rows}
    assert contents(parse(text.getvalue())) == expected


@given(st.integers(0, len(CLEAN)), st.binary(min_size=1, max_size=6))
def test_damage_gives_playlists_or_a_one_line_refusal(parse, place, noise):
    clean = CLEAN.encode()
    try:
        assert len(parse(clean[:place] + noise + clean[place:]).playlists) > 0
    except BadFileError as error:
        assert "\n" not in str(error)


def test_no_damage_to_a_parquet_footer_ends_the_process(parse):
    pyarrow.parquet.write_table(pa.table({"title": ["a"]}), packed := io.BytesIO())
    clean, readable = packed.getvalue(), 0
    for place in range(clean.index(b"ARROW:schema")):
        with suppress(BadFileError):
            readable += len(parse(clean[:place] + b"\0" + clean[place + 1 :]).entries)
    assert 0 < readable < place
