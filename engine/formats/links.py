"""Converts between tracks' ids and their URLs at music services."""

import re
from collections.abc import Iterable
from urllib.parse import quote, unquote

SEARCHES = {
    "Spotify": "https://open.spotify.com/search/",
    "Apple Music": "https://music.apple.com/search?term=",
    "YouTube Music": "https://music.youtube.com/search?q=",
    "Deezer": "https://www.deezer.com/search/",
    "Tidal": "https://listen.tidal.com/search?q=",
    "Bandcamp": "https://bandcamp.com/search?q=",
}
AUDIO_FILE = re.compile(
    r"(?i)\.(?:mp[234c]|m4[abp]|aac|flac|og[ga]|opus|wav|aif[fc]?|wma|ape|wv|alac|ds[df]|mka)$"
)
EPISODE = r"^spotify:(?:episode|show):|^https://open\.spotify\.com/(?:episode|show)/"

_SPOTIFY = re.compile(
    r"(?s)(?:spotify:track:|//open\.spotify\.com/(?:[\w-]+/)?track/|^(?=\d*[A-Za-z]))"
    r"([0-9A-Za-z]{22})(?:\?.*)?$"
)
_YOUTUBE = re.compile(
    r"(?:^youtube:|//youtu\.be/|//(?:\w+\.)?youtube\.com/watch\?(?:[^&?]*+&)*v=)([\w-]{11})"
)
_OTHER_SERVICE = re.compile(
    r"https?://(?:[\w-]+\.)?(?:deezer\.com|tidal\.com|qobuz\.com|soundcloud\.com|bandcamp\.com"
    r"|music\.apple\.com|musicbrainz\.org)/\S+$"
)


def id_at(url: str) -> str | None:
    """The track id in a service's URL. None for any other URL."""
    if spotify := _SPOTIFY.search(unquote(url)):
        return f"spotify:track:{spotify[1]}"
    if youtube := _YOUTUBE.search(url):
        return f"youtube:{youtube[1]}"
    return url if _OTHER_SERVICE.match(url) else None


def links_to(ids: Iterable[str]) -> list[str]:
    """A web address for each of a track's ids that is a service's."""
    return [
        id.replace("spotify:track:", "https://open.spotify.com/track/").replace(
            "youtube:", "https://music.youtube.com/watch?v="
        )
        for id in filter(None, map(id_at, ids))
    ]


def search_link(service: str, *words: str | None) -> str:
    return SEARCHES[service] + quote(" ".join(filter(None, words)), safe="")
