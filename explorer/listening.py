"""Opens a track in the user's own player or music service."""

from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtCore import QSettings, QUrl
from PySide6.QtGui import QDesktopServices

from engine.formats import AUDIO_FILE, SEARCHES, links_to, search_link
from engine.library import Track


def service() -> str:
    chosen = QSettings().value("service")
    return chosen if chosen in SEARCHES else next(iter(SEARCHES))


def choose_service(name: str) -> None:
    QSettings().setValue("service", name)


def track_url(track: Track) -> QUrl | None:
    """The track's file, or else its page at the user's service, or else a search for it there."""
    # A playlist file may name any path: a program, or a share that Windows would connect to.
    path = track.path or ""
    if AUDIO_FILE.search(path) and not path.startswith(("\\\\", "//")) and Path(path).is_file():
        return QUrl.fromLocalFile(path)
    links, host = links_to(track.source_ids), urlsplit(SEARCHES[service()]).netloc
    choices = [link for link in links if urlsplit(link).netloc == host]
    if track.title:
        choices.append(search_link(service(), track.artist, track.title))
    return next((QUrl(link) for link in choices + links), None)


def listen(track: Track) -> bool:
    """Opens the track. Returns False if too little is known to find it."""
    url = track_url(track)
    return url is not None and QDesktopServices.openUrl(url)


def listen_to_artist(name: str) -> bool:
    """Opens a search for the artist at the user's service."""
    return QDesktopServices.openUrl(QUrl(search_link(service(), name)))
