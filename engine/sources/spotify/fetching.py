"""Fetches playlists into the store. Each is kept as it comes, so a stop loses none."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from engine.progress import Progress, Report
from engine.sources.spotify.api import Api, ClosedError, Json, NoAnswerError
from engine.sources.spotify.store import Entry, Fetched, Origin, Store

if TYPE_CHECKING:
    from engine.library.importer.write import ImportReport

LIKED_SONGS = "Liked Songs"
GONE, NOT_A_SONG = "Spotify no longer has the track", "it is a podcast episode"

_MAX_FAULTS_IN_A_ROW = 3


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
    """Playlists that a crawl passed over for their length."""
    stopped: str | None = None
    """Why it ended early. The same request goes on from there."""
    resume_at: float | None = None
    """If it was the quota, when that is renewed, in seconds since 1970."""
    imported: "ImportReport | None" = None
    """What went on into the library, if analysis is on."""


class Fetcher:
    def __init__(self, api: Api, store: Store, tally: FetchReport) -> None:
        self.api, self.store, self.tally = api, store, tally
        self._faults = 0

    def mine(self, report: Report) -> None:
        report(Progress("Listing your playlists", 0))
        headings = self.api.my_playlists()
        for number, heading in enumerate(headings):
            report(Progress("Fetching your playlists", number / (len(headings) + 1)))
            self.playlist(heading, "yours")
        # Last, because they have no snapshot, and so use up quota even when nothing has changed.
        report(Progress("Fetching your liked songs", len(headings) / (len(headings) + 1)))
        user = {"id": self.store.account.user_id}
        liked = {"id": f"liked-{user['id']}", "name": LIKED_SONGS, "owner": user}
        self.playlist(liked, "yours", self.api.liked())

    def link(self, id: str) -> None:
        try:
            heading = self.api.playlist(id)
        except ClosedError as error:
            self.tally.failed.append(f"{id}: {_closed(error)}")
        else:
            self.playlist(heading, "link")

    def playlist(
        self, heading: Json, origin: Origin, items: Iterable[Json | None] | None = None
    ) -> bool:
        """False if a passing fault got in the way, so that it is worth another try."""
        id, name, snapshot = heading["id"], heading.get("name") or "", heading.get("snapshot_id")
        origin, known = self.store.claim(id, origin)
        if snapshot and snapshot == known:
            self.tally.unchanged += 1
            return True
        try:
            entries, skipped = _entries(self.api.items(id) if items is None else items)
        except ClosedError as error:
            self.tally.failed.append(f"{name or id}: {_closed(error)}")
        except NoAnswerError as error:
            # One broken playlist must not hold up the others, but an outage ends the work.
            self._faults += 1
            if error.status is None or self._faults == _MAX_FAULTS_IN_A_ROW:
                raise
            self.tally.failed.append(f"{name or id}: {error}")
            return False
        else:
            self._faults = 0
            name = name.encode(errors="replace").decode()
            owner = (heading.get("owner") or {}).get("id")
            self.store.put(Fetched(id, name, owner, len(entries), origin), snapshot, entries)
            self.tally.playlists += 1
            self.tally.entries += len(entries)
            self.tally.skipped += skipped
        return True


def _closed(error: ClosedError) -> str:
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
