"""Formats numbers, tracks, estimates and scores."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from engine.analysis import Comparison
    from engine.evaluation import Scorecard
    from engine.library import Track
    from engine.training import Estimate

NO_NEIGHBOURS = "No other playlist sounds like it, or has a track, artist or name word in common."
MODEL_WRITTEN = "Draws on the built-in table, which is model-written."
OWN = "Yours"
COLOURINGS = {
    "region": "Region",
    "genre": "Genre",
    "source": "Source",
    "length": "Length",
    "diversity": "Diversity",
    "era": "Era",
    "tempo": "Tempo",
    "similarity": "Similarity",
}
SONG_COLOURINGS = {"part": "Part"} | {
    kind: COLOURINGS[kind] for kind in ("region", "genre", "era", "tempo")
}


def percent(share: float) -> str:
    return "<1%" if 0 < share <= 0.005 else f"{share:.0%}"


def format_duration(seconds: float) -> str:
    if seconds < 5:
        return "A few seconds"
    if seconds < 80:
        return f"About {5 * round(seconds / 5)} seconds"
    for unit, length in (("day", 86_400), ("hour", 3600)):
        if seconds >= 1.5 * length:
            return f"About {format_count(round(seconds / length), unit)}"
    return f"About {format_count(round(seconds / 60), 'minute')}"


def cost_summary(estimate: "Estimate") -> str:
    memory = f"{estimate.gigabytes:.1f} GB of memory"
    return (
        estimate.refusal or f"{format_duration(estimate.seconds)} on this processor, and {memory}."
    )


def track_line(track: "Track") -> str:
    return " – ".join(filter(None, (track.artist_label, track.label)))


def format_count(number: int, singular: str, plural: str | None = None) -> str:
    """A number with its singular or plural noun, such as "1,200 tracks"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def overlap_summary(found: "Comparison") -> str:
    subject = "They share" if len(found.sides) == 2 else "Two or more of them share"
    tracks, artists = found.shared_track_count, found.shared_artist_count
    if not (tracks or artists or found.sampled):
        return "They share no track or artist."
    both = f"{format_count(tracks, 'track')} and {format_count(artists, 'artist')}"
    return f"{subject} {'at least ' * found.sampled}{both}."


def score_rows(cards: "list[Scorecard]", separator: str = " ") -> tuple[list[str], list[list[str]]]:
    """A header, and a row for each task with every card's score.

    A card's heading is its name, then `separator`, and then its protocol.
    """
    by_title = [{score.title: score for score in card.scores} for card in cards]
    rows = []
    for title in by_title[0] if cards else ():
        scores = [each.get(title) for each in by_title]
        known = [score for score in scores if score]
        chances = (score.format(score.chance) for score in known if score.chance is not None)
        samples = sorted({score.samples for score in known if score.samples})
        amount = "–".join(f"{count:,}" for count in dict.fromkeys(samples[:1] + samples[-1:]))
        notes = " ".join(
            dict.fromkeys(part for s in known for part in s.note.replace(". ", ".\n").splitlines())
        )
        rows.append(
            [title, *(str(score or "–") for score in scores), next(chances, "–"), amount, notes]
        )
    headings = (f"{card.name}{separator}({card.protocol})" for card in cards)
    return ["task", *headings, "chance", "samples", "notes"], rows


def scores_caption(cards: "list[Scorecard]") -> str:
    from engine.evaluation import HELD_OUT  # numpy is slow to import

    protocols = {card.protocol for card in cards}
    mixed = HELD_OUT in protocols and len(protocols) > 1
    warning = " Held-out scores cannot be compared with the others." * mixed
    return f"Percentages, with 95% intervals.{warning}"


def statistics_lines(found: dict[str, Any]) -> list[str]:
    counts = ", ".join(f"{name} {value:,.10g}" for name, value in found["counts"].items())
    filters = found["thesis_filters"] or ["They leave out nothing."]
    return [f"{counts.capitalize()}.", "With the thesis's filters:", *filters]
