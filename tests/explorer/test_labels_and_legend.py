from itertools import combinations

import numpy as np
import polars as pl
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest

from explorer.dialogs.genres import GenresDialog
from explorer.dialogs.library.sources import SourcesDialog
from explorer.map.labels import Label
from tests.described import in_scene
from tests.explorer.gestures import (
    ALT,
    CTRL,
    LEFT,
    SHIFT,
    Key,
    click_map,
    click_row,
    finish_jobs,
    press,
    selected,
)


def legend(window):
    rows = window.legend.rows
    return [rows.item(row).text() for row in range(rows.rowCount())]


def colour_by(window, label):
    kinds = window.legend.kinds
    kinds.setCurrentText(label)
    kinds.activated.emit(kinds.currentIndex())


@pytest.mark.parametrize("zoom", [0.5, 1, 1.15, 4, 12])
def test_labels_neither_overlap_nor_move_and_give_way_to_playlists(explorer, monkeypatch, zoom):
    drawn, stamp, canvas = [], Label.draw, explorer.map

    def recording(label, *arguments):
        area = stamp(label, *arguments)
        drawn.extend([(label.text, area)] * bool(area))
        return area

    def labels(shift):
        drawn.clear()
        canvas.box.translateBy(np.divide(shift, canvas.view.scale))
        canvas.viewport().grab()
        assert not any(a.intersects(b) for (_, a), (_, b) in combinations(drawn, 2))
        return {
            (text, *canvas.view.to_map(area.center().toTuple()).round(4)): area
            for text, area in drawn
        }

    monkeypatch.setattr(Label, "draw", recording)
    canvas.box.translateBy(explorer.session.sheet.xy[50] - canvas.box.viewRect().center().toTuple())
    canvas.zoom(zoom)
    before, after = labels((1, 1)), labels((37, -23))
    inner = canvas.viewport().rect().adjusted(60, 60, -60, -60)
    for one, other in ((before, after), (after, before)):
        assert {key for key, area in one.items() if inner.contains(area.toRect())} <= set(other)
    assert any(text.startswith("rock ") for text, *_ in before) == (zoom > 2)
    assert len({text for text, *_ in before}) == len(before) > 0


def test_a_regions_name_opens_its_summary_and_can_be_changed(qtbot, explorer, described, answer):
    sheet = explorer.session.sheet
    region = sheet.region_called("Latin")
    name = explorer.map.renderer.region_names[region]
    QTest.mouseClick(explorer.map.viewport(), LEFT, pos=name.topLeft().toPoint() + QPoint(2, 2))
    qtbot.waitUntil(lambda: explorer.details.summary.title.text() == "Latin")
    assert selected(explorer) == sheet.members(region).tolist()
    answer("Friday <i>dancing")
    press(Key.Key_F2)
    qtbot.waitUntil(lambda: explorer.details.summary.title.text() == "Friday <i>dancing")
    assert "Friday <i>dancing" in legend(explorer)
    assert [named.name for named in described.notes.region_names()] == ["Friday <i>dancing"]


@pytest.mark.parametrize(
    ("kind", "label", "playlists"),
    [
        ("Genre", "Latin", "salsa"),
        ("Era", "1970s", "rock"),
        ("Tempo", "Unknown", "mystery"),
        ("Length", "15–24", "blues"),
    ],
)
def test_the_legend_selects_what_it_names(explorer, described, kind, label, playlists):
    before = explorer.map.viewport().grab().toImage()
    colour_by(explorer, kind)
    assert explorer.map.viewport().grab().toImage() != before
    click_row(explorer.legend.classes, legend(explorer).index(label))
    assert set(in_scene(described, playlists)) <= set(selected(explorer))
    assert described.find("Mixed 90 arch").id not in selected(explorer) or kind == "Era"


def test_diversity_similarity_and_source(explorer, described):
    colour_by(explorer, "Diversity")
    click_row(explorer.legend.classes, legend(explorer).index("Most varied"))
    assert set(in_scene(described, "mixed")) <= set(selected(explorer))
    explorer.map.setFocus()
    press(Key.Key_8, ALT)
    explorer.selection_state.choose(described.find("rock porch 9").id)
    click_row(explorer.legend.classes, legend(explorer).index("Closest 10%"))
    assert set(selected(explorer)) <= {
        *in_scene(described, "rock"),
        described.find("odd").id,
        described.find("Pure 50 rising").id,
    }
    colour_by(explorer, "Source")
    click_row(explorer.legend.classes, legend(explorer).index("corpus.csv"))
    click_row(explorer.legend.classes, legend(explorer).index("mine.csv"), SHIFT)
    assert len(selected(explorer)) == len(described)


def test_own_playlists_stand_out_until_they_are_unticked(explorer, described):
    click_row(explorer.legend.classes, legend(explorer).index("Yours"))
    assert selected(explorer) == [described.find("My own").id]
    marked = explorer.map.viewport().grab().toImage()
    dialog = SourcesDialog(explorer, explorer.workflow)
    dialog.table.topLevelItem(1).setCheckState(3, Qt.CheckState.Unchecked)
    assert "Yours" not in legend(explorer)
    assert explorer.map.viewport().grab().toImage() != marked


def test_clusters_are_reviewed_and_corrected(qtbot, explorer):
    press(Key.Key_G, CTRL)
    dialog = explorer.findChild(GenresDialog)
    dialog.only_unknown.click()
    dialog.table.selectAll()
    artists = [item.text(3) for item in dialog.table.selectedItems()]
    assert {2 * names.count("Fog") > names.count("Band") for names in artists} == {True}
    dialog.genre.setCurrentText("Folk")
    dialog.genre.activated.emit(dialog.genre.currentIndex())
    QTest.mouseClick(dialog.save, LEFT)
    finish_jobs(qtbot, explorer)
    assert "Folk" in legend(explorer)
    colour_by(explorer, "Genre")
    assert set(legend(explorer)) == {"Yours", "Blues", "Rock", "Latin", "Folk"}


def test_a_model_with_no_atlas_gets_one(qtbot, open_window, described):
    next(described.folder.glob("models/1/atlas-*/atlas.json")).unlink()
    window = open_window(described.folder)
    finish_jobs(qtbot, window)
    assert "Latin" in legend(window)


def test_the_picture_and_the_tables_are_saved(qtbot, explorer, described, answer, tmp_path):
    answer(tmp_path / "map")
    press(Key.Key_S, CTRL)
    picture = QImage(str(tmp_path / "map.png"))
    assert (picture.width(), picture.dotsPerMeterX()) == (4200, 11811)
    legend_strip = picture.copy(0, picture.height() - 150, 1000, 150)
    assert len(set(np.frombuffer(legend_strip.constBits(), np.uint32))) > 50

    click_map(explorer, described.find("rock porch 9"))
    for kind, rows, column in (
        ("neighbours", 12, "reason"),
        ("vectors", len(described), "v127"),
        ("playlists", len(described), "region"),
    ):
        answer(tmp_path / f"{kind}.parquet")
        explorer.menus.file.tables[kind].trigger()
        finish_jobs(qtbot, explorer)
        assert pl.read_parquet(tmp_path / f"{kind}.parquet")[column].count() == rows
