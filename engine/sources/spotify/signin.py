"""Signs in to Spotify with PKCE, and keeps the token fresh.

spotipy makes the requests. Its own listener has no time-out and its own cache keeps dead tokens, so
both are replaced here.
"""

import json
import logging
import os
import secrets
import socketserver
import threading
import time
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from requests import HTTPError
from spotipy import MemoryCacheHandler, SpotifyOauthError, SpotifyPKCE

from engine.errors import PlayscapeError
from engine.sources.spotify.store import Account
from engine.sources.spotify.terms import redirect_uri
from engine.sources.spotify.token_store import TokenStore

SCOPES = (
    "playlist-read-private playlist-read-collaborative user-library-read"
    " playlist-modify-private playlist-modify-public"
)
SIGN_IN_SECONDS = 300
REQUEST_SECONDS = 20

# Their debug messages hold tokens, and their errors are raised as well as logged.
for _name in ("spotipy.client", "spotipy.oauth2"):
    logging.getLogger(_name).disabled = True


def mock_server_url() -> str | None:
    """The address of a simulated Spotify on this computer, which tests set."""
    port = os.environ.get("PLAYSCAPE_SPOTIFY_PORT")
    return f"http://127.0.0.1:{int(port)}" if port else None


class Credentials:
    def __init__(self, account: Account, token_store: TokenStore) -> None:
        self._port, self._token_store = account.port, token_store
        self._cache = MemoryCacheHandler(json.loads(token_store.read() or "null"))
        self._pkce = SpotifyPKCE(
            account.client_id,
            redirect_uri(account.port),
            scope=SCOPES,
            cache_handler=self._cache,
            requests_timeout=REQUEST_SECONDS,
        )
        if server := mock_server_url():
            self._pkce.OAUTH_AUTHORIZE_URL = f"{server}/authorize"
            self._pkce.OAUTH_TOKEN_URL = f"{server}/api/token"

    @property
    def signed_in(self) -> bool:
        return self._cache.token_info is not None

    def sign_in(self, open_page: Callable[[str], object]) -> None:
        """The new token is not stored until `store_token` is called."""
        with _Listener(self._port) as listener:
            code = listener.wait_for_code(self._pkce.get_authorize_url(listener.state), open_page)
        try:
            self._pkce.get_access_token(code, check_cache=False)
        except SpotifyOauthError as error:
            raise _sign_in_error(error) from None
        except OSError:
            raise PlayscapeError("Spotify cannot be reached to finish signing in") from None

    def store_token(self) -> None:
        token = self._cache.token_info
        needed = ("access_token", "refresh_token", "expires_at")
        self._token_store.write(json.dumps({name: token[name] for name in needed}))

    def access_token(self, *, renew: bool = False) -> str:
        token = self._cache.token_info
        if renew or self._pkce.is_token_expired(token):
            try:
                token = self._pkce.refresh_access_token(token["refresh_token"])
            except SpotifyOauthError as error:
                if error.error == "invalid_grant":
                    self._token_store.erase()
                    raise PlayscapeError(
                        "The sign-in to Spotify has expired. Try again to sign in anew."
                    ) from None
                failure = error.__context__  # spotipy's error leaves out the status.
                if isinstance(failure, HTTPError) and failure.response.status_code >= 500:
                    raise failure from None
                raise _sign_in_error(error) from None
            self.store_token()  # Spotify has just revoked the previous refresh token.
        return str(token["access_token"])


def _sign_in_error(error: Any) -> PlayscapeError:
    cause = " ".join(str(error.error_description or error.error or "no reason given").split())
    return PlayscapeError(f"Spotify refused the sign-in: {cause:.200}")


class _Listener(socketserver.ThreadingTCPServer):
    """Receives the OAuth redirect on loopback. Threaded, as browsers open idle connections too."""

    # On Windows, this option would let two programs listen on one port.
    allow_reuse_address, daemon_threads, timeout = os.name != "nt", True, 0.05

    def __init__(self, port: int) -> None:
        self.state = secrets.token_urlsafe()
        self.parameters: dict[str, str] | None = None
        try:
            super().__init__(("127.0.0.1", port), _Callback)
        except (OSError, OverflowError) as error:
            raise PlayscapeError(
                f"Cannot wait for the sign-in on port {port} ({error}). Close the program that"
                " uses it, or choose another port here and in your app's redirect URI."
            ) from error

    def wait_for_code(self, page: str, open_page: Callable[[str], object]) -> str:
        def browse() -> None:
            if open_page(page) is False:
                self.parameters = self.parameters or {"error": "no browser could be opened"}

        # Some browsers return only when they are closed.
        threading.Thread(target=browse, daemon=True).start()
        deadline = time.monotonic() + SIGN_IN_SECONDS
        while self.parameters is None and time.monotonic() < deadline:
            self.handle_request()
        match self.parameters:
            case {"code": code}:
                return code
            case {"error": "access_denied"}:
                raise PlayscapeError("The sign-in was declined on Spotify's page")
            case {"error": cause}:
                raise PlayscapeError(f"The sign-in failed: {cause:.200}")
        raise PlayscapeError(
            "The browser did not come back from Spotify. Check the Client ID, and that the app's"
            f" redirect URI is {redirect_uri(self.server_address[1])}"
        )


class _Callback(BaseHTTPRequestHandler):
    server: _Listener

    def do_GET(self) -> None:
        parameters = dict(parse_qsl(urlsplit(self.path).query))
        if parameters.get("state") != self.server.state:
            return self.send_error(404, "This is not the sign-in that Playscape is waiting for")
        self.send_response(200)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.end_headers()
        self.wfile.write(b"You can close this page and go back to Playscape.")
        self.server.parameters = parameters
        return None

    def log_message(self, format: str, *args: Any) -> None:
        """Logs nothing, because the request holds the authorisation code."""
