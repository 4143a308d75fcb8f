"""The jobs that use the network. Each runs in a child process, like those of `tasks`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import engine
from engine.errors import PlayscapeError
from engine.library.records import Track
from engine.progress import Progress, Report
from engine.sources.spotify.client import Spotify
from explorer.jobs.tasks import reported
from explorer.wording import spotify as wording

if TYPE_CHECKING:
    from engine.sources.spotify.fetching import FetchReport

Result = dict[str, Any]


def get_corpus(
    folder: str, key: str, url: str, file: str | None, downloads: str, report: Report
) -> Result:
    from engine.sources import corpora

    with engine.Library(folder) as library:
        if file:
            return reported(corpora.import_corpus(library, key, file, report))
        return reported(corpora.get_corpus(library, key, downloads, report, url=url))


def spotify(
    folder: str, token: str | None, action: str, report: Report, **arguments: Any
) -> Result:
    """Without a keyring, the token comes and goes by the pipe.

    It may be renewed on the way, so even a refusal is returned with it, and not raised.
    """
    with engine.Library(folder) as library, Spotify(library, token=token) as account:
        try:
            result = _ACTIONS[action](account, report, **arguments)
        except PlayscapeError as error:
            result = {"refusal": str(error)}
        return result | {"token": account.token_in_memory}


def _connect(account: Spotify, report: Report, client_id: str, port: int) -> Result:
    account.connect(client_id, port, report)
    return {"lines": [wording.NO_KEYRING] * bool(account.token_in_memory)}


def _disconnect(account: Spotify, report: Report, remove_data: bool) -> Result:
    report(Progress("Disconnecting", 0))
    account.disconnect(remove_data=remove_data)
    return {"lines": [wording.REVOKING], "withdrawn": remove_data}


def _analyse(account: Spotify, report: Report, on: bool) -> Result:
    if on:
        imported = account.start_analysis(report)
        return {"imported": reported(imported)} if imported.playlists else {}
    report(Progress("Taking the playlists out of the library", 0))
    account.stop_analysis()
    return {"withdrawn": True}


def _fetch(account: Spotify, report: Report, links: list[str]) -> Result:
    return _told(account.fetch_links(links, report) if links else account.fetch_mine(report))


def _crawl(account: Spotify, report: Report, terms: list[str], per_term: int) -> Result:
    fetched = account.crawl(terms, per_term, report)
    return _told(fetched, wording.crawl_standing(account.crawl_plan()))


def _save(account: Spotify, report: Report, name: str, tracks: list[dict[str, Any]]) -> Result:
    saved = account.save(name, [Track(**fields) for fields in tracks], report)
    return {"lines": wording.save_summary(saved)}


def _told(fetched: "FetchReport", *lines: str) -> Result:
    result: Result = {"lines": [*lines, *wording.fetch_summary(fetched)]}
    if fetched.imported and fetched.imported.playlists:
        result["imported"] = reported(fetched.imported)
    return result


_ACTIONS: dict[str, Callable[..., Result]] = {
    "connect": _connect,
    "disconnect": _disconnect,
    "analyse": _analyse,
    "fetch": _fetch,
    "crawl": _crawl,
    "save": _save,
}
