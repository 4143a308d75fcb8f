"""Drafts and saved playlists are not lost."""

import json
import shutil
from functools import partial

import pytest

import engine
from engine.compose.draft import Draft
from engine.library.schema import transaction


def names(tracks):
    return [(track.artist, track.title) for track in tracks]


def extend(window, source_id):
    window.selection_state.choose(window.session.library.find(source_id).id)
    window.menus.make.extend.trigger()
    return window.state.draft_state.draft


def earlier_drafts(window):
    menu = window.menus.make.earlier
    menu.aboutToShow.emit()
    return {action.text(): action for action in menu.actions()}


@pytest.fixture
def sample(described_once, tmp_path):
    """A small library, marked as simulated, in the sample's place."""
    with engine.Library(shutil.copytree(described_once, tmp_path / "sample")) as library:
        with transaction(library.db):
            library.db.execute("UPDATE source SET simulated = 1")
        yield library


def test_the_last_draft_outlasts_other_tools_and_restarts(open_window, described):
    tracks = described.tracks(described.find("Journey"))
    rows = [[track.spelling, False, False, False] for track in tracks]
    (described.folder / "draft.json").write_text(json.dumps({"name": "R&B", "rows": rows}))
    window = open_window(described.folder)
    extend(window, "rock-1")
    window.menus.make.draft.undo.trigger()
    assert window.state.draft_state.draft.tracks == tracks
    for n in range(40):
        last = extend(window, f"blues-{n}")
    window.close()

    window = open_window(described.folder)
    window.menus.make.last.trigger()
    assert window.state.draft_state.draft.tracks == last.tracks
    assert list(earlier_drafts(window)) == ["R&&B (32 tracks)"]
    earlier_drafts(window)["R&&B (32 tracks)"].trigger()
    assert window.state.draft_state.draft.tracks == tracks


def test_an_edited_draft_is_stored_without_closing(qtbot, explorer, open_window, described):
    draft_state = explorer.state.draft_state
    for source_id in ("rock-1", "rock-2"):
        extend(explorer, source_id)
        draft_state.edit(lambda draft: draft.without([0]))
        draft_state.edit(lambda draft: draft.without([0]))
    qtbot.waitUntil(lambda: "rock road 2" in (described.folder / "draft.json").read_text())
    assert list(earlier_drafts(open_window(described.folder))) == [
        "rock road 2 (24 tracks)",
        "rock porch 1 (24 tracks)",
    ]


def test_a_blend_does_not_call_its_inputs_new(explorer):
    inputs = [explorer.session.library.find(name) for name in ("Copy 0", "Journey")]
    explorer.state.draft_state.open(Draft("Both", recipe=partial(engine.blend, starts=inputs)), 10)
    assert explorer.menus.make.editor.about.text() == "10 tracks, 10 suggested"


def test_what_is_saved_in_the_sample_goes_to_the_own_library(open_window, sample, library, answer):
    window, before = open_window(library.folder), sample.revision
    make, draft_state = window.menus.make, window.state.draft_state
    first = extend(window, "rock-1").tracks
    assert not make.draft.save_over.isEnabled()
    answer("Mine")
    make.draft.save.trigger()
    assert make.editor.note.text().startswith("Saved in your library as “Mine”.")
    draft_state.edit(lambda draft: draft.without([0]))
    make.draft.save.trigger()
    window.selection_state.choose(sample.find("Journey").id)
    make.tidy.trigger()
    make.draft.split.trigger()

    journey = sample.tracks(sample.find("Journey"))
    assert [(playlist.name, names(library.tracks(playlist))) for playlist in library] == [
        ("Mine", names(first)),
        ("Mine", names(first[1:])),
        ("Journey (1)", names(journey[:16])),
        ("Journey (2)", names(journey[16:])),
    ]
    assert [(source.own, source.ordered) for source in library.sources()] == [(True, True)]
    assert sample.revision == before


def test_playlists_left_in_the_sample_are_copied_once(qtbot, open_window, sample, library):
    tracks = sample.tracks(1)[::-1]
    engine.save_playlist(sample, "Left behind", tracks)
    window = open_window(library.folder)
    qtbot.waitUntil(lambda: "Copied 1 playlist" in window.cards.summary.text())
    window.close()
    open_window(library.folder)
    assert [(playlist.name, names(library.tracks(playlist))) for playlist in library] == [
        ("Left behind", names(tracks))
    ]
