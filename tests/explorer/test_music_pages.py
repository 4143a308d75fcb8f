"""The pages of songs and artists, Split and Discover, for a newcomer with three playlists."""

import shutil

import numpy as np
import pytest
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolBar

import engine
from explorer.panels.pages.link_list import Item
from explorer.state import Selection
from tests.explorer.gestures import ALT, CTRL, LEFT, NO_KEY, PATIENCE, SHIFT, Key, click_row, press
from tests.tables import write_table

METAL = ["Metallica", "Slayer", "Megadeth", "Iron Maiden"]
JAZZ = ["Miles Davis", "John Coltrane", "Thelonious Monk", "Charles Mingus"]
STRANGER = "<b>Zzyzx & Co"
LIKED, HEAVY = 1, 2


@pytest.fixture(scope="module")
def newcomer_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("newcomer")
    rows = [("a", "Liked", artist, f"Tune {n}") for n in range(3) for artist in METAL + JAZZ]
    rows += [("b", "Heavy", artist, "Tune 1") for artist in METAL]
    rows += [("c", "Odd love", STRANGER, f"<i>Hum {n}") for n in range(12)]
    header = ["playlist_id", "playlist_name", "artist", "title"]
    with engine.Library(folder / "library") as library:
        engine.import_files(library, write_table(folder / "mine.csv", rows, header))
        engine.train(library, engine.Settings(preset="quick"))
    return folder / "library"


@pytest.fixture
def window(open_window, newcomer_once, tmp_path):
    window = open_window(shutil.copytree(newcomer_once, tmp_path / "library"))
    window.state.song_map.show("playlists")  # A map of songs would cost each test a job.
    window.selection_state.choose(LIKED)
    window.map.setFocus()
    return window


@pytest.fixture
def opened(monkeypatch):
    urls = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: urls.append(url.path()) or True)
    return urls


def cell(table, row, column):
    return (
        table.viewport(),
        LEFT,
        NO_KEY,
        table.visualRect(table.model().index(row, column)).center(),
    )


def section(page, heading):
    return next((each.items for each in page.links.sections if each.heading == heading), [])


def click_item(page, item, part="label"):
    row = next(n for n, each in enumerate(page.links.rows) if each is item)
    page.links.scrollTo(page.links.model().index(row))
    QTest.mouseClick(page.links.viewport(), LEFT, NO_KEY, page.links.areas_of(row)[part].center())


def shown(window):
    page = window.details.music
    return page.title.text() if window.details.currentWidget() is page else None


def test_names_lead_from_page_to_page_and_back(qtbot, window):
    page = window.details.music
    QTest.mouseClick(*cell(window.details.tracks.view, 0, 1))
    qtbot.waitUntil(lambda: shown(window) == "Tune 0")
    assert "Metal" in page.about.text() and page.origin.isVisible()
    assert [item.label for item in section(page, "Belongs in")] == ["Heavy"]
    assert [item.label for item in section(page, "In your playlists")] == ["Liked"]
    assert all(item.reason for item in section(page, "Similar songs"))

    page.artist.click()
    assert shown(window) == "Metallica" and "United States" in page.about.text()
    similar = section(page, "Similar artists")
    assert {"Slayer", "Megadeth"} <= {item.label for item in similar}
    click_item(page, similar[0])
    assert shown(window) == similar[0].label

    window.map.setFocus()
    for key, title in ((Key.Key_Left, "Metallica"), (Key.Key_Left, "Tune 0"), (Key.Key_Left, None)):
        press(key, ALT)
        assert shown(window) == title
    press(Key.Key_Right, ALT)
    assert window.state.music_pick.song.label == "Tune 0"
    click_item(page, section(page, "Belongs in")[0])
    assert shown(window) is None and window.details.title.text() == "Heavy"

    press(Key.Key_Left, ALT)
    click_item(page, section(page, "Belongs in")[0], "add")
    draft, heavy = window.state.draft_state.draft, window.session.library.tracks(HEAVY)
    assert draft.origin.id == HEAVY and draft.tracks == [*heavy, window.state.music_pick.song]


def test_a_double_click_and_enter_still_play_a_track(qtbot, window, opened):
    table = window.details.tracks.view
    QTest.mouseClick(*cell(table, 1, 1))
    QTest.mouseDClick(*cell(table, 1, 1))
    qtbot.wait(QApplication.doubleClickInterval() + 100)
    table.setFocus()
    press(Key.Key_Return)
    assert opened == ["/search/Slayer Tune 0"] * 2 and shown(window) is None
    press(Key.Key_A)
    assert shown(window) == "Slayer"


def test_bars_the_comparison_and_the_editor_lead_to_pages(qtbot, window):
    state, make = window.state, window.menus.make
    state.selection_state.select(Selection(np.array([LIKED, HEAVY])))
    bars = window.details.summary.charts["track"]
    qtbot.waitUntil(lambda: bool(bars.bars))
    QTest.mouseClick(bars.viewport(), LEFT, NO_KEY, bars.arrow_of(0).center())
    assert (shown(window), state.music_pick.song.artist) == ("Tune 1", bars.bars[0].aside)

    window.menus.select.compare_each.trigger()
    table = window.comparison.item_table
    QTest.mouseClick(*cell(table, 0, 1))
    qtbot.waitUntil(lambda: shown(window) == table.model().index(0, 1).data())

    state.selection_state.choose(HEAVY)
    make.tidy.trigger()
    rows = make.editor.rows
    QTest.mouseClick(rows.viewport(), LEFT, NO_KEY, rows.buttons_of(2)["page"].center())
    assert state.music_pick.song == state.draft_state.draft.tracks[2]


def test_a_search_for_an_artist_shows_the_page(qtbot, window, opened):
    page, drafts = window.details.music, window.state.draft_state
    window.state.search.set_query("radiohead")
    qtbot.waitUntil(lambda: shown(window) == "Radiohead")
    page.listen.trigger()
    assert opened == ["/search/Radiohead"]
    best = section(page, "Best-known songs")
    click_item(page, best[1], "add")
    assert drafts.draft.tracks == [best[1].link]
    page.add.trigger()
    titles = [track.title for track in drafts.draft.tracks]
    assert "Creep" in titles and len(titles) == len(set(titles)) and not page.add.isEnabled()

    more = next(n for n, row in enumerate(page.links.rows) if not isinstance(row, Item | str))
    before = len(page.links.rows)
    click_row(page.links, more)
    assert len(page.links.rows) > before
    window.state.search.set_query("love")  # A band, but here a playlist's name.
    qtbot.waitUntil(lambda: shown(window) is None)


def test_unknown_names_stay_text_and_claim_no_knowledge(window):
    page, track = window.details.music, window.session.library.tracks(3)[0]
    window.state.music_pick.show_song(track)
    assert shown(window) == "<i>Hum 0" and page.artist.text() == "<b>Zzyzx && Co"
    assert not page.origin.isVisible()
    window.state.music_pick.show_artist("Nobody of that name")
    assert "No artist is called" in page.note.text() and not page.links.rows


def artists_by_part(split):
    return [{track.artist for track in part.tracks} for part in split.parts]


def test_a_split_is_adjusted_and_saved_as_one_change(qtbot, window):
    make, library = window.menus.make, window.session.library
    panel, split = make.split_panel, make.split.state
    press(Key.Key_S)
    assert panel.isVisible()
    assert sorted(map(sorted, artists_by_part(split))) == [sorted(JAZZ), sorted(METAL)]
    panel.count.setValue(3)
    assert len(split.parts) == 3
    press(Key.Key_Z, CTRL)
    assert panel.count.value() == panel.parts.topLevelItemCount() == 2

    press(Key.Key_F2)
    QTest.keyClicks(QApplication.focusWidget(), "Sunday")
    press(Key.Key_Return)
    qtbot.waitUntil(lambda: split.parts[0].name == "Sunday")
    first = split.parts[0].tracks
    for destination in (1, -1):
        click_row(panel.songs.view, 0)
        click_row(panel.songs.view, 1, SHIFT)
        before = split.parts
        panel.destinations.actions()[destination].trigger()
        qtbot.waitUntil(lambda before=before: split.parts != before)
    assert [len(part.tracks) for part in split.parts] == [8, 14, 2]
    assert split.parts[2].tracks == first[2:4]

    panel.parts.setFocus()
    press(Key.Key_Down)
    press(Key.Key_Space)
    assert panel.save.text() == "Save 2 playlists"
    new_name = split.parts[2].name
    panel.save.click()
    assert [(each.name, each.length) for each in library][3:] == [("Sunday", 8), (new_name, 2)]
    assert library.tracks(4) == first[4:] and not panel.isVisible()
    window.jobs.cancel()
    engine.undo(library)
    assert len(library) == 3


def test_songs_on_the_map_get_a_page_and_move_between_parts(qtbot, window):
    make, song_map, page = window.menus.make, window.state.song_map, window.details.selected_songs
    panel, split = make.split_panel, make.split.state

    def select(*artists):
        qtbot.waitUntil(lambda: song_map.map is not None, timeout=PATIENCE)
        song_map.select(Selection(np.flatnonzero(song_map.map.dots["lead"].is_in(artists))))

    window.menus.select.map_songs.trigger()
    select("Slayer", "Miles Davis")
    assert page.isVisible() and page.about.text() == "6 songs by 2 artists"
    click_row(page.genres, 0)
    [bar] = page.artists.bars
    page.add.trigger()
    assert [track.artist for track in window.state.draft_state.draft.tracks] == [bar.label] * 3

    song_map.select(None)
    make.split.action.trigger()
    jazz = artists_by_part(split).index(set(JAZZ))
    select("Slayer")
    assert panel.heading.text() == "3 songs from the map" and not make.split.action.isEnabled()
    panel.parts.dropped.emit(jazz)
    assert artists_by_part(split)[jazz] == {*JAZZ, "Slayer"}
    assert song_map.parts == split.to_save and song_map.selection is None
    panel.close_button.click()
    assert song_map.parts is None and make.editor.isVisible()


def test_discover_remembers_a_rejection_until_it_is_undone_or_forgotten(window):
    make, drafts, notes = window.menus.make, window.state.draft_state, window.session.library.notes
    window.findChild(QToolBar).widgetForAction(make.discover).click()
    rows = drafts.draft.rows
    assert len(rows) == 20 and all(row.reason for row in rows) and make.editor.origin.isVisible()
    assert {row.track.artist for row in rows}.isdisjoint(METAL + JAZZ)
    names = [(row.track.artist, row.track.title) for row in rows]
    for position in (0, 1):
        make.editor.rows.select([position])
        press(Key.Key_X)
    assert notes.rejected() == names[:2]
    press(Key.Key_Z, CTRL)
    assert notes.rejected() == names[:1]
    make.draft.redo.trigger()
    assert notes.rejected() == names[:2]

    make.discover.trigger()
    assert rows[0].track not in drafts.draft.tracks
    assert make.draft.forget_rejections.iconText() == "Forget 2 rejected"
    make.draft.forget_rejections.trigger()
    make.discover.trigger()
    assert drafts.draft.rows == rows


def test_new_to_me_replaces_what_i_have_and_other_rejections_are_not_stored(window):
    make, drafts, library = window.menus.make, window.state.draft_state, window.session.library
    mine = {track.id for playlist in library for track in library.tracks(playlist)}

    def suggested():
        return {row.track.id for row in drafts.draft.rows if row.suggested}

    window.selection_state.choose(HEAVY)
    make.extend.trigger()
    make.editor.owned.click()
    assert suggested() and suggested() <= mine
    make.editor.new_to_me.click()
    assert suggested() and suggested().isdisjoint(mine) and not make.editor.owned.isChecked()
    drafts.reject([5])
    assert library.notes.rejected() == []
    make.extend.trigger()
    assert make.editor.new_to_me.isChecked()
