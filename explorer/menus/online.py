"""The Online menu: public corpora, and Spotify. Nothing here connects until the user asks."""

from dataclasses import asdict
from functools import cached_property

from explorer.dialogs import CorpusDialog, SpotifyDialog, ask_name, show_message
from explorer.jobs import SpotifyJobs, online
from explorer.menus.menu import Menu, MenuContext

_MAX_LINES = 8


class OnlineMenu(Menu):
    def __init__(self, context: MenuContext) -> None:
        super().__init__(context, "O&nline")
        self._spotify_jobs = SpotifyJobs(self.workflow)
        self._spotify_jobs.failed.connect(self._show_failure)
        self.corpus = self.add(
            "Get a &corpus…",
            lambda: CorpusDialog(self.window, self.workflow).open(),
            when=self.is_idle,
            short="Get a corpus…",
        )
        self.menu.addSeparator()
        self.spotify = self.add("&Spotify…", lambda: self.spotify_dialog.present())
        self.save = self.add(
            "Save the picked playlist &to Spotify…",
            self._save,
            when=lambda: self.is_idle() and self.selection_state.pick,
        )

    @cached_property
    def spotify_dialog(self) -> SpotifyDialog:
        return SpotifyDialog(self.window, self._spotify_jobs)

    def _save(self) -> None:
        with self._spotify_jobs.open_client() as spotify:
            account, pick = spotify.account, self.selection_state.pick
        if not (account.user_id and pick):
            self.spotify_dialog.present()
            return
        question = "Its name in your account, where it stays off your profile:"
        if name := ask_name(self.window, "Save to Spotify", question, pick.playlist.label):
            tracks = list(map(asdict, pick.tracks))
            self._spotify_jobs.start("Saving", online.save, self._show_saved, name, tracks)

    def _show_saved(self, lines: list[str]) -> None:
        everything = "\n".join(lines) if lines[_MAX_LINES:] else ""
        show_message(
            self.window, "The playlist is on Spotify.", "\n".join(lines[:_MAX_LINES]), everything
        )

    def _show_failure(self, title: str, cause: str) -> None:
        show_message(self.window, f"{title} did not finish.", cause)
