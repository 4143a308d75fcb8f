"""A library's connection to Spotify: all that the window, the command line and scripts use.

Creating one opens no connection and touches no keyring. spotipy, requests and polars are slow to
import, so each method imports what it needs.
"""

import time
import webbrowser
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from filelock import FileLock, Timeout

from engine.errors import PlayscapeError
from engine.library import Library, Track
from engine.model import ModelInfo
from engine.progress import Progress, Report, ignore_progress, sub_report
from engine.sources.spotify import analysis, crawling
from engine.sources.spotify.store import Account, FetchedPlaylist, SpotifyStore
from engine.sources.spotify.terms import PORTS, playlist_id, validate_client_id
from engine.sources.spotify.token_store import TokenStore

if TYPE_CHECKING:
    from engine.library import ImportReport
    from engine.sources.spotify.api import Api
    from engine.sources.spotify.fetching import Fetcher, FetchReport
    from engine.sources.spotify.saving import SaveReport

MAX_SAVED = 10_000
"""Spotify's limit for one playlist."""


class Spotify:
    def __init__(
        self,
        library: Library,
        *,
        open_page: Callable[[str], object] = webbrowser.open,
        token: str | None = None,
    ) -> None:
        """`open_page` shows the sign-in page. `token` is an earlier `token_in_memory`."""
        if library.simulated:
            raise PlayscapeError("This is the simulated sample. Connect a library of your own.")
        self._library, self._open_page = library, open_page
        self._store = SpotifyStore(library.folder / "spotify.sqlite")
        self._token_store = TokenStore(self.account.vault, token)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.db.close()

    @property
    def account(self) -> Account:
        return self._store.account

    @property
    def token_in_memory(self) -> str | None:
        """Where there is no keyring, the sign-in lasts only as long as this is kept."""
        return self._token_store.in_memory

    def playlists(self) -> list[FetchedPlaylist]:
        return self._store.playlists()

    def find(self, id_or_name: str) -> FetchedPlaylist:
        return self._store.find(id_or_name)

    def tracks(self, playlist: FetchedPlaylist) -> list[Track]:
        return self._store.tracks(playlist)

    def crawl_plan(self) -> crawling.CrawlPlan:
        return crawling.load_plan(self._store)

    def dependent_models(self) -> list[ModelInfo]:
        """The models that were trained while the library held fetched playlists."""
        return analysis.dependent_models(self._library, self._store)

    def connect(
        self, client_id: str, port: int | None = None, report: Report = ignore_progress
    ) -> Account:
        """Signs in through the browser. If that fails, an earlier connection stays as it was."""
        port = self.account.port if port is None else port
        if port not in PORTS:
            raise PlayscapeError(f"Choose a port from {PORTS[0]} to {PORTS[-1]}")
        account = replace(self.account, client_id=validate_client_id(client_id), port=port)
        with self._lock():
            self._sign_in(account, report)
        return self.account

    @property
    def may_leave_token(self) -> bool:
        """Whether a token may survive `disconnect`, in a keyring that cannot be reached here."""
        return self.account.user_id is not None and self._token_store.is_unreachable

    def disconnect(self, *, remove_data: bool = False) -> list[int]:
        """Deletes the token, and on request the data. Returns the ids of deleted models."""
        with self._lock():
            self._token_store.erase()
            self._store.update(user_id=None, user_name=None)
            if not remove_data:
                return []
            self._store.update(analyse=False)
            deleted = analysis.remove_playlists(self._library, self._store)
            self._store.erase()
            return deleted

    def start_analysis(self, report: Report = ignore_progress) -> "ImportReport":
        """From now on, fetched playlists also go into the library, and so onto its maps."""
        with self._lock():
            self._store.update(analyse=True)
            return analysis.import_playlists(self._library, self._store, report)

    def stop_analysis(self) -> list[int]:
        """Removes them from the library, with the models trained on them. Returns those ids."""
        with self._lock():
            deleted = analysis.remove_playlists(self._library, self._store)
            self._store.update(analyse=False)
            return deleted

    def fetch_mine(self, report: Report = ignore_progress) -> "FetchReport":
        """Fetches the playlists that the user made or follows, and their liked songs."""
        return self._fetch(lambda fetcher, part: fetcher.fetch_mine(part), report)

    def fetch_links(self, links: Iterable[str], report: Report = ignore_progress) -> "FetchReport":
        ids = list(dict.fromkeys(map(playlist_id, links)))

        def fetch(fetcher: "Fetcher", part: Report) -> None:
            for number, id in enumerate(ids):
                part(Progress("Fetching playlists", number / len(ids)))
                fetcher.fetch_link(id)

        return self._fetch(fetch, report)

    def crawl(
        self,
        terms: Iterable[str] | None = None,
        per_term: int | None = None,
        report: Report = ignore_progress,
    ) -> "FetchReport":
        """Runs until it is done or the quota ends. Without terms, it resumes the last crawl."""
        from engine.sources.spotify.api import QuotaError
        from engine.sources.spotify.fetching import FetchReport

        with self._lock():
            crawling.set_plan(self._store, terms, per_term)
        if (until := self.account.quota_until) > time.time():
            return FetchReport(stopped=str(QuotaError(until)), resume_at=until)
        result = self._fetch(crawling.crawl, report)
        self._store.update(quota_until=result.resume_at or 0.0)
        return result

    def save(
        self,
        name: str,
        tracks: Sequence[Track],
        report: Report = ignore_progress,
        *,
        public: bool = False,
    ) -> "SaveReport":
        """Creates a playlist in the account. Idempotent: a repeat completes the same one."""
        from engine.sources.spotify.saving import PlaylistSaver

        if not 1 <= len(tracks) <= MAX_SAVED:
            raise PlayscapeError(f"A playlist on Spotify holds from 1 to {MAX_SAVED:,} tracks")
        if not (name := " ".join(name.split())[:100].rstrip()):
            raise PlayscapeError("A playlist on Spotify needs a name")
        with self._lock():
            return PlaylistSaver(self._api(report), self._store, name, tracks).run(public, report)

    def _fetch(self, work: Callable[["Fetcher", Report], None], report: Report) -> "FetchReport":
        from engine.sources.spotify.api import QuotaError
        from engine.sources.spotify.fetching import Fetcher, FetchReport

        result = FetchReport()
        with self._lock():
            fetcher = Fetcher(self._api(report), self._store, result)
            try:
                work(fetcher, sub_report(report, 0, 0.9))
            except PlayscapeError as error:
                result.stopped = str(error)
                result.resume_at = error.until if isinstance(error, QuotaError) else None
            if self.account.analyse:
                part = sub_report(report, 0.9, 1)
                result.imported = analysis.import_playlists(self._library, self._store, part)
        return result

    def _api(self, report: Report) -> "Api":
        from engine.sources.spotify.api import Api
        from engine.sources.spotify.signin import Credentials

        if self.account.user_id is None:
            raise PlayscapeError("This library is not connected to Spotify. Connect it first.")
        credentials = Credentials(self.account, self._token_store)
        return Api(credentials) if credentials.signed_in else self._sign_in(self.account, report)

    def _sign_in(self, account: Account, report: Report) -> "Api":
        from engine.sources.spotify.api import Api
        from engine.sources.spotify.signin import Credentials

        report(Progress("Waiting for you to sign in, in your browser", 0))
        credentials = Credentials(account, self._token_store)
        credentials.sign_in(self._open_page)
        user = (api := Api(credentials)).me()
        self._store.update(
            client_id=account.client_id,
            port=account.port,
            user_id=user["id"],
            user_name=user.get("display_name") or user["id"],
            quota_until=account.quota_until * (account.client_id == self.account.client_id),
        )
        credentials.store_token()
        return api

    @contextmanager
    def _lock(self) -> Iterator[None]:
        """Excludes other processes: two that refreshed one token would sign each other out."""
        try:
            lock = FileLock(self._library.folder / "spotify.lock", timeout=0).acquire()
        except Timeout:
            raise PlayscapeError("Another Playscape is using Spotify for this library") from None
        with lock:
            yield
