"""Fetches playlists into the store. Each is stored on arrival, so stopping loses none."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from engine.progress import Progress, Report
from engine.sources.spotify.api import Api, Json, TransientError, UnavailableError
from engine.sources.spotify.store import Entry, FetchedPlaylist, Origin, SpotifyStore

if TYPE_CHECKING:
    from engine.library import ImportReport

LIKED_SONGS = "Liked Songs"
GONE, NOT_A_SONG = "Spotify no longer has the track", "it is a podcast episode"

_MAX_CONSECUTIVE_ERRORS = 3


@dataclass
class FetchReport:
    playlists: int = 0
    """Playlists that were new, or had changed."""
    entries: int = 0
    unchanged: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    """Entries that were left out, by reason."""
    failed: list[str] = field(default_factory=list)
    """Each playlist that Spotify did not give, and why."""
    out_of_range: int = 0
    """Playlists that a crawl skipped for their length."""
    stopped: str | None = None
    """Why it ended early. Repeating the request resumes it."""
    resume_at: float | None = None
    """If it was the quota, when that is renewed, in seconds since 1970."""
    imported: "ImportReport | None" = None
    """What was imported into the library, if analysis is on."""


class Fetcher:
    def __init__(self, api: Api, store: SpotifyStore, result: FetchReport) -> None:
        self.api, self.store, self.result = api, store, result
        self._consecutive_errors = 0

    def fetch_mine(self, report: Report) -> None:
        report(Progress("Listing your playlists", 0))
        playlists = self.api.my_playlists()
        for number, metadata in enumerate(playlists):
            report(Progress("Fetching your playlists", number / (len(playlists) + 1)))
            self.fetch_playlist(metadata, "yours")
        # Last, because they have no snapshot, and so use up quota even when nothing has changed.
        report(Progress("Fetching your liked songs", len(playlists) / (len(playlists) + 1)))
        user = {"id": self.store.account.user_id}
        liked = {"id": f"liked-{user['id']}", "name": LIKED_SONGS, "owner": user}
        self.fetch_playlist(liked, "yours", self.api.liked())

    def fetch_link(self, id: str) -> None:
        try:
            metadata = self.api.playlist(id)
        except UnavailableError as error:
            self.result.failed.append(f"{id}: {_explain_unavailable(error)}")
        else:
            self.fetch_playlist(metadata, "link")

    def fetch_playlist(
        self, metadata: Json, origin: Origin, items: Iterable[Json | None] | None = None
    ) -> bool:
        """Returns False after a transient error, when a later retry may succeed."""
        id, name, snapshot = metadata["id"], metadata.get("name") or "", metadata.get("snapshot_id")
        origin, stored_snapshot = self.store.record_origin(id, origin)
        if snapshot and snapshot == stored_snapshot:
            self.result.unchanged += 1
            return True
        try:
            entries, skipped = _entries(self.api.items(id) if items is None else items)
        except UnavailableError as error:
            self.result.failed.append(f"{name or id}: {_explain_unavailable(error)}")
        except TransientError as error:
            # One broken playlist must not hold up the others, but an outage ends the work.
            self._consecutive_errors += 1
            if error.status is None or self._consecutive_errors == _MAX_CONSECUTIVE_ERRORS:
                raise
            self.result.failed.append(f"{name or id}: {error}")
            return False
        else:
            self._consecutive_errors = 0
            name = name.encode(errors="replace").decode()
            owner = (metadata.get("owner") or {}).get("id")
            self.store.put(
                FetchedPlaylist(id, name, owner, len(entries), origin), snapshot, entries
            )
            self.result.playlists += 1
            self.result.entries += len(entries)
            self.result.skipped += skipped
        return True


def _explain_unavailable(error: UnavailableError) -> str:
    return f"{error}. It may be private, deleted, or one of Spotify's own."


def _entries(items: Iterable[Json | None]) -> tuple[list[Entry], Counter[str]]:
    entries, skipped = [], Counter[str]()
    for item in items:
        # Liked songs, and playlists before 2026, have it under "track".
        track = item and (item.get("item") or item.get("track"))
        if track and track.get("type") == "episode":
            skipped[NOT_A_SONG] += 1
        elif track and track.get("name"):
            entries.append(_entry(track))
        else:
            skipped[GONE] += 1
    return entries, skipped


def _entry(track: Json) -> Entry:
    album = track.get("album") or {}
    return {
        "artist": "; ".join(artists_of(track)) or None,
        "title": track["name"],
        "track_id": f"spotify:track:{track['id']}" if track.get("id") else None,
        "isrc": (track.get("external_ids") or {}).get("isrc"),
        "album": album.get("name"),
        "released": album.get("release_date"),
        "duration_ms": track.get("duration_ms"),
    }


def artists_of(track: Json) -> list[str]:
    return [artist["name"] for artist in track.get("artists") or () if artist.get("name")]
