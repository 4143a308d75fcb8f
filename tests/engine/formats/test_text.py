import zipfile

import polars as pl
import pytest

from engine.errors import BadFileError, PlayscapeError, UnknownEncodingError
from engine.formats.inputs import Pasted
from engine.formats.preview import lines_by_encoding
from engine.formats.registry import parse_file

SONGS = {
    "cp1251": [("Кино", "Группа крови"), ("Земфира", "Искала"), ("Сплин", "Выхода нет")],
    "cp1250": [("Czesław Niemen", "Płonąca stodoła"), ("Marek Grechuta", "Będziesz moją panią")],
    "cp1252": [("Édith Piaf", "Hymne à l'amour"), ("Mylène Farmer", "Désenchantée")],
    "mac-roman": [("Édith Piaf", "Hymne à l'amour"), ("Mylène Farmer", "Désenchantée")],
    "gbk": [("周杰伦", "晴天"), ("王菲", "我愿意"), ("邓丽君", "月亮代表我的心")],
    "euc-kr": [("아이유", "좋은 날"), ("방탄소년단", "봄날"), ("김광석", "서른 즈음에")],
    "cp932": [("宇多田ヒカル", "花束を君に"), ("スピッツ", "空も飛べるはず")],
}


def table(songs):
    return "artist,title\r\n" + "".join(f"{artist},{title}\r\n" for artist, title in songs)


def m3u(songs):
    return "#EXTM3U\n" + "".join(f"#EXTINF:9,{t}\n#EXTART:{a}\n/m/{t}.mp3\n" for a, t in songs)


def parse(content, encoding=None):
    return parse_file(Pasted.of(content, "list"), encoding=encoding)


def songs_of(found):
    return found.spellings.select("artist", "title")[found.entries].rows()


@pytest.mark.parametrize("write", [table, m3u])
@pytest.mark.parametrize("codec", SONGS)
def test_a_legacy_encoding_is_detected_and_named(codec, write):
    text = write(SONGS[codec])
    found = parse(text.encode(codec))
    assert songs_of(found) == SONGS[codec]
    assert text.encode(codec).decode(found.encoding) == text
    assert found.without(pl.col("title") == SONGS[codec][0][1], "test").encoding == found.encoding


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_not_named(codec):
    songs = [*SONGS["gbk"], ("上上", "Ã©")]
    for found in parse(table(songs).encode(codec)), parse(m3u(songs).encode(codec), codec):
        assert (songs_of(found), found.encoding) == (songs, None)


def test_names_far_below_ascii_rows_decide():
    songs = [("Low", f"Song {number}") for number in range(20_000)] + SONGS["cp1251"]
    assert songs_of(parse(table(songs).encode("cp1251"))) == songs


def test_the_encoding_that_xml_declares_is_used():
    xml = '<?xml version="1.0" encoding="ISO-8859-1"?>\n<playlist><trackList><track>'
    xml += "<creator>Mø</creator><title>Kamikaze</title></track></trackList></playlist>"
    assert songs_of(parse(xml.encode("latin-1"))) == [("Mø", "Kamikaze")]


def test_a_tie_is_asked_about_and_the_answer_is_used():
    songs = [("MØ", "Final Song")]
    with pytest.raises(UnknownEncodingError, match=r"--encoding .*cp1252") as caught:
        parse(table(songs).encode("cp1252"))
    assert len(caught.value.candidates) > 1
    found = parse(table(songs).encode("cp1252"), "Windows-1252")
    assert (songs_of(found), found.encoding) == (songs, "cp1252")


@pytest.mark.parametrize("name", ["klingon", "base64", "rot13"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(PlayscapeError, match=f"no encoding '{name}'"):
        parse(b"artist,title\nLow,Words\n", name)


def test_an_encoding_that_does_not_fit_is_refused_with_the_line():
    with pytest.raises(BadFileError, match="line 2: the text is not utf-8"):
        parse(table(SONGS["cp1251"]).encode("cp1251"), "utf8")


def test_a_file_in_a_zip_is_previewed_in_the_encodings_that_fit(tmp_path):
    with zipfile.ZipFile(tmp_path / "old.zip", "w") as archive:
        archive.writestr("lists/a.csv", table(SONGS["cp1251"]).encode("cp1251"))
        archive.writestr("lists/b.csv", table(SONGS["gbk"]))
    previews = lines_by_encoding(tmp_path / "old.zip/lists/a.csv")
    assert next(iter(previews)) == "cp1251"
    assert previews["cp1251"][0] == "Кино,Группа крови"
    assert previews["cp1252"][0].startswith("Êèíî")
    assert "utf-8" not in previews


@pytest.mark.parametrize("padding", ["", " ", "  "])
def test_a_long_line_may_be_cut_inside_a_character(monkeypatch, padding):
    monkeypatch.setattr("engine.formats.registry._HEAD_BYTES", 50)
    songs = [("王菲", "我愿意" * 30)]
    document = padding + f'[{{"artist": "{songs[0][0]}", "title": "{songs[0][1]}"}}]'
    assert songs_of(parse(document.encode())) == songs


def test_no_encoding_is_advised_for_a_file_that_mixes_two():
    content = table([("Björk", "Jóga")]).encode() + b"Caf\xe9,x"
    with pytest.raises(BadFileError, match=r"mixes UTF-8 .* text editor") as caught:
        parse(content)
    assert "--encoding" not in str(caught.value)
