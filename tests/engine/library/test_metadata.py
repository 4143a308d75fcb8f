import pytest

from engine.library.metadata import describe_spellings


def described(library, *columns):
    return describe_spellings(library, library.corpus().spelling_ids).select(columns).rows()


def test_years_as_people_and_spreadsheets_write_them(library, add):
    dates = ["1987", "1987-11-03", "11/3/1987", "19871103", "3-Nov-87", "32084", "1987.0", "1987年"]
    add(
        [("A", str(n), date) for n, date in enumerate([*dates, "0000", "n/a"])],
        ["artist", "title", "year"],
    )
    assert described(library, "year") == [(1987,)] * len(dates) + [(None,)] * 2


@pytest.mark.parametrize(
    ("text", "tempo"),
    [
        ("120,5", 120.5),
        ("120 BPM", 120),
        ("1.2E+02", 120),
        ("１２０", 120),
        ("0", None),
        ("NaN", None),
    ],
)
def test_tempos(library, add, text, tempo):
    add([("A", "B", text)], ["artist", "title", "bpm"])
    assert described(library, "tempo") == [(tempo,)]


def test_a_spelling_borrows_from_its_twins(library, add):
    add([("Björk", "Jóga", "")], ["artist", "title", "tempo"])
    add([("bjork", "JOGA", "98")], ["artist", "title", "tempo"])
    assert described(library, "artist", "tempo") == [("Björk", 98), ("bjork", 98)]
