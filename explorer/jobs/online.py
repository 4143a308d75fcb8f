"""Tasks that use the network: downloading a corpus, and the actions on a Spotify account."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Concatenate, TypeAlias, TypedDict

from engine.errors import PlayscapeError
from engine.library import Library, Track
from engine.progress import Progress, Report
from engine.sources import Spotify
from explorer.jobs.calls import Call, P, invoke
from explorer.jobs.results import ImportResult, import_result
from explorer.wording import spotify as wording

if TYPE_CHECKING:
    from engine.sources import FetchReport


class SpotifyResult(TypedDict, total=False):
    lines: list[str]
    """A summary for the user."""
    imported: ImportResult
    removed_playlists: bool
    error: str
    token: str | None


SpotifyAction: TypeAlias = Callable[Concatenate[Spotify, Report, P], SpotifyResult]


def get_corpus(
    library: Library, report: Report, key: str, url: str, file: str | None, downloads: str
) -> ImportResult:
    from engine.sources import corpora, corpus_coverage, find_corpus

    if file:
        imported = corpora.import_corpus(library, key, file, report)
    else:
        imported = corpora.get_corpus(library, key, downloads, report, url=url)
    result = import_result(imported)
    if coverage := corpus_coverage(library, find_corpus(key)):
        result["summary"].append(str(coverage))
        result["details"].append(str(coverage))
    return result


def run_spotify(library: Library, report: Report, token: str | None, call: Call) -> SpotifyResult:
    """Runs a `SpotifyAction`. Without a keyring, the token is passed in and out through the pipe.

    The action may refresh the token, so an error is returned beside it, and not raised.
    """
    with Spotify(library, token=token) as account:
        try:
            result: SpotifyResult = invoke(call, account, report)
        except PlayscapeError as error:
            result = {"error": str(error)}
        return result | {"token": account.token_in_memory}


def connect(account: Spotify, report: Report, client_id: str, port: int) -> SpotifyResult:
    account.connect(client_id, port, report)
    return {"lines": [wording.NO_KEYRING] * bool(account.token_in_memory)}


def disconnect(account: Spotify, report: Report, remove_data: bool) -> SpotifyResult:
    report(Progress("Disconnecting", 0))
    account.disconnect(remove_data=remove_data)
    return {"lines": [wording.REVOKING], "removed_playlists": remove_data}


def set_analysis(account: Spotify, report: Report, on: bool) -> SpotifyResult:
    if on:
        imported = account.start_analysis(report)
        return {"imported": import_result(imported)} if imported.playlists else {}
    report(Progress("Taking the playlists out of the library", 0))
    account.stop_analysis()
    return {"removed_playlists": True}


def fetch(account: Spotify, report: Report, links: list[str]) -> SpotifyResult:
    """With no links, it fetches the user's own playlists and liked songs."""
    fetched = account.fetch_links(links, report) if links else account.fetch_mine(report)
    return _fetch_result(fetched)


def crawl(account: Spotify, report: Report, terms: list[str], per_term: int) -> SpotifyResult:
    fetched = account.crawl(terms, per_term, report)
    return _fetch_result(fetched, wording.crawl_status(account.crawl_plan()))


def save(
    account: Spotify, report: Report, name: str, tracks: list[dict[str, Any]]
) -> SpotifyResult:
    saved = account.save(name, [Track(**fields) for fields in tracks], report)
    return {"lines": wording.save_summary(saved)}


def _fetch_result(fetched: "FetchReport", *lines: str) -> SpotifyResult:
    result = SpotifyResult(lines=[*lines, *wording.fetch_summary(fetched)])
    if fetched.imported and fetched.imported.playlists:
        result["imported"] = import_result(fetched.imported)
    return result
