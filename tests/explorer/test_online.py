# ruff: noqa: F811
import pytest
from PySide6.QtWidgets import QMessageBox

from explorer import paths
from explorer.dialogs.online.corpus import CorpusDialog
from explorer.dialogs.online.spotify_crawl import CrawlDialog
from tests.engine.sources import layouts
from tests.engine.sources.loopback import free_port
from tests.engine.sources.simulated_spotify import CLIENT_ID, Fault
from tests.engine.sources.surroundings import host, no_keyring, service  # noqa: F401
from tests.explorer.gestures import LEFT, click_row, finish_jobs
from tests.tables import song


@pytest.fixture
def window(open_window, trained):
    return open_window(trained.folder)


@pytest.fixture
def click(qtbot, window):
    def click_and_wait(button):
        assert button.isVisible()
        qtbot.mouseClick(button, LEFT)
        finish_jobs(qtbot, window)

    return click_and_wait


def box_of(window):
    [box] = [box for box in window.findChildren(QMessageBox) if box.isVisible()]
    return box


def test_a_newcomer_is_led_to_a_corpus_and_onto_its_map(window, click, host, monkeypatch, qtbot):
    monkeypatch.setattr(paths, "downloads", lambda: window.session.library.folder / "downloads")
    mixes = {f"Mix {n}": [song("jazz", n + step) for step in range(9)] for n in range(20)}
    host.content = layouts.aotm(mixes)
    click(window.cards.get_corpus)
    dialog = window.findChild(CorpusDialog)
    assert dialog.choices.checkedButton().text() == "Spotify Playlist Archive"
    dialog.choices.button(1).click()
    dialog.address.setText(f"{host.url}/mixes.json.gz")
    click(dialog.download)
    assert "Imported 20 playlists" in window.cards.summary.text()
    assert len(window.map.renderer.cloud.xy) == 162 + 20
    assert "It knows " in window.cards.summary.text()
    window.cards.summary_timer.timeout.emit()
    assert not window.cards.get_corpus.isVisible()
    [label] = CorpusDialog(window, window.workflow).coverage.values()
    qtbot.waitUntil(lambda: label.text().startswith("It knows "))
    assert label.text() in window.cards.summary.text()
    label.window().close()


def test_the_offer_of_a_corpus_waits_for_an_imports_summary(window):
    window.workflow.imported.emit(["Imported 1 playlist."], False)
    assert window.cards.summary.isVisible() and not window.cards.get_corpus.isVisible()
    window.cards.summary_timer.timeout.emit()
    assert window.cards.get_corpus.isVisible()


def test_a_declined_corpus_is_not_offered_again(window, click, open_window, trained):
    click(window.cards.no_corpus)
    assert not window.cards.get_corpus.isVisible()
    assert not open_window(trained.folder).cards.get_corpus.isVisible()


@pytest.mark.usefixtures("no_keyring")
def test_from_connecting_to_disconnecting(qtbot, window, click, trained, answer, tmp_path, service):
    service.lifetime = 0  # Each job renews the token, and must hand it to the next.
    songs = [service.track(*song("jazz", number)) for number in range(80)]
    service.playlist("<b>Late</b>", songs[:12])
    service.playlist("Polka party", songs[20:40], "bob")

    window.menus.online.spotify.trigger()
    dialog = window.menus.online.spotify_dialog
    assert not (service.log or dialog.analyse.isChecked())
    dialog.setup.port.setValue(port := free_port())
    dialog.setup.client_id.setText(CLIENT_ID)
    click(dialog.setup.sign_in)
    assert service.sign_ins[0]["redirect_uri"] == dialog.setup.redirect.text()
    assert str(port) in dialog.setup.redirect.text()
    assert dialog.status.text() == "Connected as Ada <b>L</b>."
    assert "no keyring" in dialog.outcome.toPlainText()

    click(dialog.mine)
    assert (dialog.rows.rowCount(), len(trained)) == (2, 162)
    click_row(dialog.table, 0)
    answer(tmp_path / "late.csv")
    click(dialog.export)
    assert "Blue Song 11" in (tmp_path / "late.csv").read_text()

    click(dialog.crawl)
    dialog.findChild(CrawlDialog).terms.setPlainText("polka")
    click(dialog.findChild(CrawlDialog).start)
    dialog.analyse.click()
    finish_jobs(qtbot, window)
    assert trained.find("Polka party").id in window.session.model

    window.selection_state.choose(trained.find("jazz 3").id)
    answer("For the road")
    service.faults.append(Fault("POST .*/items", 400))
    for told in ("Saving did not finish", "Not found on Spotify: Everyone – Hit"):
        window.menus.online.save.trigger()
        finish_jobs(qtbot, window)
        assert told in box_of(window).text()
        box_of(window).close()
    *_, saved = service.playlists.values()
    assert (len(service.playlists), saved["name"], len(saved["items"])) == (3, "For the road", 12)
    assert len(service.sign_ins) == 1

    click(dialog.disconnect_button)
    click(next(button for button in box_of(window).buttons() if "Remove" in button.text()))
    assert (dialog.rows.rowCount(), len(trained), len(window.map.renderer.cloud.xy)) == (
        0,
        162,
        162,
    )
    assert dialog.setup.isVisible()
    assert not dialog.analyse.isChecked()
