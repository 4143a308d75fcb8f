import polars as pl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from explorer.dialogs.query_form import QueryForm
from explorer.panels.strips import GenreStrip
from tests.explorer.gestures import CTRL, LEFT, SHIFT, Key, click_row, listed, press, selected


def type_in(window, text):
    window.search.setFocus()
    QTest.keyClicks(window.search, text)


def names(window):
    return [playlist.name for playlist in window.session.library.playlists(listed(window))]


def test_an_artist_lights_up_everywhere(qtbot, explorer, described):
    postings = [p.id for p in described if "Fog Band 4" in {t.artist for t in described.tracks(p)}]
    type_in(explorer, "fog band 4")
    scene = explorer.map.renderer
    qtbot.waitUntil(
        lambda: (
            scene._highlighted is not None
            and scene.sheet.ids[scene._highlighted].tolist() == postings
        )
    )
    QTest.mouseClick(explorer.playlists.select_all, LEFT)
    assert selected(explorer) == postings


def test_completion_from_the_keyboard(explorer):
    type_in(explorer, "length:90 gen")
    QTest.keyClick(explorer.search.suggestions.popup(), Key.Key_Tab)
    type_in(explorer, "bl")
    for key in (Key.Key_Down, Key.Key_Return):
        QTest.keyClick(explorer.search.suggestions.popup(), key)
    assert explorer.search.text() == "length:90 genre:Blues "
    assert len(listed(explorer)) == 3


def test_an_error_is_named_and_underlined(explorer):
    def underlined():
        picture, alarm = explorer.search.grab().toImage(), explorer.appearance.theme.alarm
        y = explorer.search.cursorRect().bottom() + 1
        return [x for x in range(picture.width()) if picture.pixelColor(x, y).name() == alarm]

    type_in(explorer, "rock genre:blues")
    assert underlined() == []
    type_in(explorer, "y")
    width = explorer.search.fontMetrics().horizontalAdvance
    assert "Did you mean “Blues”" in explorer.playlists.note.text()
    assert abs(len(underlined()) - width("bluesy")) <= 3
    assert underlined()[0] > width("rock genre:")


def test_the_form_builds_the_thesis_example(explorer, described):
    explorer.selection_state.choose(described.find("Mixed 20 arch").id)
    press(Key.Key_F, CTRL | SHIFT)
    form = explorer.findChild(QueryForm)
    for (_, box), genre in zip(form.genres, ("Blues", "Rock"), strict=False):
        box.setCurrentText(genre)
    form.length.setValue(50)
    form.choices["tempo"].setCurrentText("Starts slow and ends fast")
    QTest.mouseClick(form.search, LEFT)
    assert explorer.search.text() == "like:this genre:Blues genre:Rock length:~50 tempo:rising"
    assert names(explorer) == ["Mixed 50 rising"]
    assert "could be judged for" in explorer.playlists.note.text()
    click_row(explorer.playlists.table, 0)
    type_in(explorer, " ")
    assert names(explorer) == ["Mixed 50 rising"]


def test_two_playlists_are_compared(explorer, described, answer, tmp_path):
    for name in ("Journey", "salsa night 0"):
        explorer.selection_state.choose(described.find(name).id)
        press(Key.Key_C)
    panel = explorer.comparison
    QApplication.processEvents()
    assert panel.isVisible()
    assert panel.verdict.text().startswith("Closer than")
    strips = [strip.parts for strip in panel.findChildren(GenreStrip) if strip.isVisible()]
    assert strips[1:] == [[("Blues", 0.5), ("Latin", 0.5)], [("Latin", 1)], [("Latin", 1)]]
    assert [name for [name], _ in explorer.map.renderer.trails] == ["Journey", "salsa night 0"]

    QTest.mouseMove(panel.heat_map, panel.heat_map.rect().topLeft())
    panel.heat_map.setFocus()
    for key in [Key.Key_Up] * 32 + [Key.Key_Down]:
        press(key)
    assert panel.heat_map.caption[0].startswith("↓ 2. Delta Band")
    answer(tmp_path / "compared.csv")
    explorer.menus.file.tables["comparison"].trigger()
    only = pl.read_csv(tmp_path / "compared.csv").filter(list="Artists only in A")
    assert only["name"].str.starts_with("Delta").any()
    QTest.mouseClick(panel.close_button, LEFT)
    assert not panel.isVisible()
    assert not explorer.map.renderer.trails


def test_selections_and_several_playlists_are_compared(explorer):
    panel = explorer.comparison
    for query in ("genre:blues>90%", "genre:rock>90%"):
        explorer.search.setText(query)
        explorer.map.setFocus()
        press(Key.Key_Return, CTRL)
        press(Key.Key_C)
    assert panel.shared.text() == "They share no track or artist."
    assert not panel.heat_map.isVisible()
    QTest.mouseClick(panel.close_button, LEFT)

    explorer.search.setText("name:copy")
    explorer.map.setFocus()
    press(Key.Key_Return, CTRL)
    press(Key.Key_C, SHIFT)
    QApplication.processEvents()
    assert panel.pairs.count() == 3
    remove = [b for b in panel.findChildren(QPushButton) if b.text() == "Remove" and b.isVisible()]
    QTest.mouseClick(remove[0], LEFT)
    assert [side.name for side in explorer.state.comparison_state.sides] == ["Copy 1", "Copy 2"]


def test_this_is_whatever_was_chosen_last_outside_the_answer(explorer, described):
    type_in(explorer, "like:this length:90")
    explorer.selection_state.choose(described.find("Journey").id)
    assert "“Journey”" in explorer.playlists.note.text()
    explorer.selection_state.choose(described.find("Copy 0").id)
    type_in(explorer, " ")
    assert "“Copy 0”" in explorer.playlists.note.text()
