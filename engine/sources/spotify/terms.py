"""Spotify's terms and set-up steps as shown to the user, its limits, and parsers for its ids."""

import re

from engine.errors import PlayscapeError

DASHBOARD = "https://developer.spotify.com/dashboard"
DEFAULT_PORT, PORTS = 8000, range(1024, 65536)
DEFAULT_PER_TERM, MAX_PER_TERM, MAX_TERMS = 50, 1000, 10_000

STEPS = (
    "Open Spotify's dashboard and create an app that uses the Web API. Its owner needs Premium.",
    "Give the app this redirect URI, exactly:",
    "Copy the app's Client ID from its settings. Playscape needs no client secret.",
)
POLICY = (
    "Spotify's Developer Policy (May 2025) forbids analysing Spotify content and feeding it to a"
    " machine-learning model, and a map does both. It also requires that your data is deleted when"
    " you disconnect. The app is yours, so the policy binds you, and a newer one may differ."
    " Until you turn analysis on, fetched playlists are only listed and exported."
    " The switch does not affect files that you import, such as Spotify's account download."
)

_PLAYLIST = re.compile(
    r"(?:(?:https?://)?open\.spotify\.com/(?:[\w.-]+/){0,2}playlist/"
    r"|spotify:(?:user:[^:]*:)?playlist:)?([0-9A-Za-z]{22})/?(?:[?#].*)?"
)


def redirect_uri(port: int) -> str:
    """Spotify refuses the name localhost."""
    return f"http://127.0.0.1:{port}/callback"


def validate_client_id(text: str) -> str:
    if not re.fullmatch(r"[0-9A-Za-z]{32}", client_id := text.strip()):
        raise PlayscapeError("A Client ID is 32 letters and digits, from your app's settings")
    return client_id


def parse_playlist_id(text: str) -> str | None:
    """A playlist's id, from its link, its URI or the id itself."""
    match = _PLAYLIST.fullmatch(text.strip())
    return match[1] if match else None


def playlist_id(link: str) -> str:
    if match := parse_playlist_id(link):
        return match
    raise PlayscapeError(
        f"{link!r:.80} is not a playlist's link, such as https://open.spotify.com/playlist/…"
    )
