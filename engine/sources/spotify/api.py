"""The few calls that Playscape makes to Spotify, and what it does when they fail.

- 401: the token is renewed, once.
- 429: the call is repeated after a short wait. A long one is the day's quota, and `QuotaError`.
- 5xx or no answer: a read is repeated. A write may have happened, so its caller gets
  `TransientError` at once, and must check before it retries.
- 403 or 404: `UnavailableError`.

By default, spotipy would sleep through a day's wait and repeat writes. Given a plain session,
it does neither.
"""

import time
from collections.abc import Callable, Iterator
from datetime import datetime
from functools import partial
from typing import Any

import requests
import spotipy

from engine.errors import PlayscapeError
from engine.sources.spotify.signin import REQUEST_SECONDS, Credentials, mock_server_url

Json = dict[str, Any]

RETRY_DELAYS = (0.5, 2.0, 6.0)
"""Seconds before each retry after a `TransientError`."""
MAX_WAIT_SECONDS = 120
PAGE_SIZE, SEARCH_PAGE_SIZE, ADD_BATCH_SIZE = 50, 10, 100

_MAX_WAITS = 10
_DAY = 86_400


class QuotaError(PlayscapeError):
    def __init__(self, until: float) -> None:
        when = datetime.fromtimestamp(until + 59).strftime("%H:%M on %d %B")
        super().__init__(f"Spotify's quota for your app is used up. Go on after {when}.")
        self.until = until


class UnavailableError(PlayscapeError):
    """Spotify does not give this resource to this app or user (403 or 404)."""


class TransientError(PlayscapeError):
    """A server error, or no usable response. `status` is None for the latter."""

    def __init__(self, status: int | None = None) -> None:
        super().__init__(
            f"Spotify has a fault of its own ({status})" if status else "Spotify cannot be reached"
        )
        self.status = status


class Api:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._client = spotipy.Spotify(
            requests_session=requests.Session(), requests_timeout=REQUEST_SECONDS
        )
        if server := mock_server_url():
            self._client.prefix = f"{server}/v1/"

    def me(self) -> Json:
        try:
            return self._read(self._client.me)
        except UnavailableError as error:
            raise PlayscapeError(
                f"{error}. The app's owner needs Premium, and must add any other account under"
                " User Management in the dashboard."
            ) from error

    def my_playlists(self) -> list[Json]:
        return list(filter(None, self._paginate(self._client.current_user_playlists)))

    def liked(self) -> Iterator[Json | None]:
        return self._paginate(self._client.current_user_saved_tracks)

    def playlist(self, id: str) -> Json:
        return self._read(partial(self._client.playlist, id, fields="id,name,owner,snapshot_id"))

    def items(self, playlist: str) -> Iterator[Json | None]:
        return self._paginate(partial(self._client.playlist_items, playlist))

    def length(self, playlist: str) -> int:
        return int(self._read(partial(self._client.playlist_items, playlist, limit=1))["total"])

    def search(self, text: str, kind: str, offset: int = 0) -> tuple[list[Json | None], bool]:
        """One page of "playlist" or "track" results, and whether there is another."""
        request = partial(self._client.search, text, SEARCH_PAGE_SIZE, offset, kind)
        page = self._read(request)[f"{kind}s"]
        return page["items"], bool(page["next"])

    def create(self, name: str, public: bool) -> str:
        create = self._client.current_user_playlist_create
        return str(self._call(partial(create, name, public, description="From Playscape"))["id"])

    def append(self, playlist: str, uris: list[str]) -> None:
        # spotipy's playlist_add_items sends a bare list, and Spotify describes an object.
        post = self._client._post
        self._call(partial(post, f"playlists/{playlist}/items", payload={"uris": uris}))

    def _paginate(self, request: Callable[..., Json]) -> Iterator[Json | None]:
        offset = 0
        while True:
            page = self._read(partial(request, limit=PAGE_SIZE, offset=offset))
            yield from page["items"]
            if not page["next"]:
                return
            offset += page["limit"]

    def _read(self, request: Callable[[], Json]) -> Json:
        return with_retries(partial(self._call, request))

    def _call(self, request: Callable[[], Json]) -> Json:
        renew = renewed = False
        for _ in range(_MAX_WAITS):
            try:
                self._client.set_auth(self._credentials.access_token(renew=renew))
                response = request()
            except requests.RequestException:
                raise TransientError from None
            except spotipy.SpotifyException as error:
                if renew := error.http_status == 401 and not renewed:
                    renewed = True
                else:
                    time.sleep(_retry_after(error))
            else:
                if not isinstance(response, dict):
                    raise TransientError
                return response
        raise PlayscapeError("Spotify keeps asking for a pause. Try again later.")


def with_retries(attempt: Callable[[], Any]) -> Any:
    """Retries `attempt` after each `TransientError`. It must be safe to repeat."""
    for delay in RETRY_DELAYS:
        try:
            return attempt()
        except TransientError:
            time.sleep(delay)
    return attempt()


def _retry_after(error: Any) -> int:
    """Seconds until the call can be repeated. Raises if waiting won't help."""
    status = error.http_status
    if status == 429:
        header, is_quota = error.headers.get("Retry-After", ""), error.reason == "QUOTA_EXCEEDED"
        seconds = int(header) if header.isdecimal() else _DAY if is_quota else 5
        if is_quota or seconds > MAX_WAIT_SECONDS:
            raise QuotaError(time.time() + seconds) from None
        return seconds
    if status >= 500:
        raise TransientError(status) from None
    cause = " ".join(error.msg.partition("\n")[2].split()).rstrip(".")
    kind = UnavailableError if status in (403, 404) else PlayscapeError
    raise kind(f"Spotify refused ({status}: {cause:.200})") from None
