"""Summaries of the Spotify connection, and of fetches, crawls and saves."""

from typing import TYPE_CHECKING

from explorer.wording.common import format_count, percent, track_line

if TYPE_CHECKING:
    from engine.model import ModelInfo
    from engine.sources import Account, CrawlPlan, FetchReport, SaveReport

NO_KEYRING = "This computer has no keyring, so the sign-in lasts only until Playscape closes."
REVOKING = "To withdraw the app's access at Spotify too, see https://www.spotify.com/account/apps/"


def connection_status(account: "Account") -> str:
    return f"Connected as {account.user_name}." if account.user_id else "Not connected."


def crawl_status(plan: "CrawlPlan") -> str:
    terms = format_count(len(plan.terms), "search term")
    if plan.done is None:
        return ""
    return (
        f"The crawl of {terms} is {'finished' if plan.done == 1 else percent(plan.done) + ' done'}."
    )


def fetch_summary(report: "FetchReport") -> list[str]:
    def entries(number: int) -> str:
        return format_count(number, "entry", "entries")

    lines = [
        f"Fetched {format_count(report.playlists, 'playlist')} with {entries(report.entries)}."
    ]
    if report.unchanged:
        lines[0] += f" {report.unchanged:,} had not changed."
    if report.stopped:
        lines.append(report.stopped)
    if report.out_of_range:
        passed = format_count(report.out_of_range, "playlist")
        lines.append(f"Passed over {passed} with under 10 or over 5,000 tracks.")
    lines += [f"Skipped {entries(count)}: {reason}." for reason, count in report.skipped.items()]
    return lines + [f"Could not fetch {failure}" for failure in report.failed]


def save_summary(saved: "SaveReport") -> list[str]:
    tracks = format_count(saved.tracks, "track")
    lines = [f"{'Already saved, with' if saved.was_there else 'SaveReport'} {tracks}: {saved.url}"]
    return lines + [f"Not found on Spotify: {track_line(track)}" for track in saved.missing]


def deletion_warning(models: "list[ModelInfo]") -> str:
    """A warning that these models will be deleted, or "" if there are none."""
    names = ", ".join(f"{model.id} ({model.name})" for model in models)
    return f"Models that learnt from them are deleted: {names}." if models else ""
