"""The lower part of the Make menu: the actions on the whole draft, which the editor shows too."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction

from engine.compose import ARC_MEASURES, ARCS, Draft
from explorer.dialogs import confirm, saving
from explorer.menus.menu import Key, Menu
from explorer.state import DraftState, SplitState
from explorer.widgets import truncate

INITIAL_SUGGESTIONS, MORE_SUGGESTIONS = 20, 10


class DraftMenuItems:
    def __init__(self, menu: Menu, history: Callable[[], DraftState | SplitState]) -> None:
        """`history` gives what the editor shows, which Undo and Redo act on."""
        self._window, self._workflow, add = menu.window, menu.workflow, menu.add
        self._draft_state = draft_state = menu.state.draft_state

        def has_rows() -> bool:
            return bool(self._draft.rows)

        self.more = add(
            "Suggest &more tracks", self._suggest_more, "Ctrl+Shift+N",
            when=lambda: menu.has_map() and draft_state.draft, short="More",
        )  # fmt: skip
        self.others = add(
            "Suggest ot&hers for those not kept", partial(draft_state.suggest, Draft.with_others),
            "F5", short="Others",
            when=lambda: menu.has_map() and any(row.is_open for row in self._draft.rows),
        )  # fmt: skip
        self.orders = menu.menu.addMenu("Or&der the draft")
        self.orders.menuAction().setIconText("Order")
        self.order = add(
            "For &smooth transitions", draft_state.order, when=has_rows, into=self.orders
        )
        self.arcs = {}
        for by in ARC_MEASURES:
            self.orders.addSeparator()
            for arc in ARCS:
                run = partial(draft_state.order, arc, by)
                self.arcs[by, arc] = add(
                    f"{by.capitalize()}: {arc}", run, when=has_rows, into=self.orders
                )
        self.tidy = add("T&idy the draft", draft_state.tidy, when=has_rows, short="Tidy")
        self.remove_flagged = add(
            "Remo&ve its repeats and misfits", partial(draft_state.edit, Draft.without_warned),
            when=lambda: any(row.warning for row in self._draft.rows), short="Remove the marked",
        )  # fmt: skip
        self.split = add(
            "Save it as two play&lists",
            self._split,
            when=lambda: draft_state.parts,
            short="Save as two",
        )
        self.forget_rejections = add(
            "Forget the songs re&jected in Discover", draft_state.forget_rejections,
            when=lambda: menu.session.library.notes.rejected(), short="Forget",
        )  # fmt: skip

        def step(text: str, steps: int, key: Key) -> QAction:
            return add(
                text, lambda: history().go(steps), key,
                when=lambda: history().can_go(steps), short=text[1:],
            )  # fmt: skip

        self.undo, self.redo = step("&Undo", -1, Key.Undo), step("&Redo", 1, Key.Redo)
        menu.menu.addSeparator()
        self.save = add(
            "&Save the draft as new…",
            self._save,
            "Ctrl+Shift+S",
            when=has_rows,
            short="Save as new…",
        )
        self.save_over = add(
            "Save it over the origin&al…", self._save_over,
            when=lambda: has_rows() and self._draft.origin and not menu.session.library.simulated,
            short="Save over…",
        )  # fmt: skip
        self.export = add("E&xport the draft…", self._export, when=has_rows, short="Export…")

    @property
    def _draft(self) -> Draft:
        return self._draft_state.draft or Draft("")

    def _suggest_more(self) -> None:
        self._draft_state.suggest(
            lambda draft, atlas: draft.with_more(
                atlas, MORE_SUGGESTIONS if draft.rows else INITIAL_SUGGESTIONS
            )
        )

    def _save(self, *, over: bool = False) -> None:
        draft = self._draft
        replacing = draft.origin if over else None
        if saved := saving.save(self._window, self._workflow, draft.name, draft.tracks, replacing):
            # An origin must be a playlist of the library on screen.
            origin = draft.origin if self._workflow.session.library.simulated else saved
            self._draft_state.edit(lambda draft: replace(draft, name=saved.name, origin=origin))
            self._draft_state.set_note(saving.saved_note(self._workflow, [saved]))

    def _save_over(self) -> None:
        origin = self._draft.origin
        if origin and confirm(self._window, f"Replace the tracks of “{truncate(origin.label)}”?"):
            self._save(over=True)

    def _export(self) -> None:
        saving.export(self._window, self._draft.name or "Playlist", self._draft.tracks)

    def _split(self) -> None:
        workflow, tracks, parts = self._workflow, self._draft.tracks, self._draft_state.parts
        halves = [(name, [tracks[n] for n in part.places]) for name, part in parts.items()]
        saved = saving.store_together(workflow, halves)
        saving.show_saved(workflow)
        self._draft_state.set_note(saving.saved_note(workflow, saved))
