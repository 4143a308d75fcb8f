"""A playlist that is being made. Each change gives a new draft, so undo is a list of them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, Self
from uuid import uuid4

from engine.atlas import Atlas
from engine.compose.diversity import artist_of
from engine.compose.extending import extend
from engine.compose.ordering import order
from engine.compose.seeds import Seed
from engine.compose.tidying import Findings
from engine.compose.wishes import DEFAULT_WISHES, MAX_TRACKS, Suggestion, Wishes
from engine.library import Playlist, Track

_ALTERNATIVES = 6


class Recipe(Protocol):
    """A tool with its inputs bound, which gives a draft its suggestions."""

    def __call__(self, atlas: Atlas, *, count: int, wishes: Wishes) -> list[Suggestion]: ...


@dataclass(frozen=True)
class Row:
    track: Track
    reason: str = ""
    suggested: bool = False
    kept: bool = False
    pinned: bool = False
    """Ordering leaves it in its place."""
    warning: str = ""
    """Why tidying has flagged it, if it has."""

    @property
    def is_open(self) -> bool:
        """Whether new suggestions may take its place."""
        return self.suggested and not (self.kept or self.pinned)


@dataclass(frozen=True)
class Draft:
    name: str
    rows: tuple[Row, ...] = ()
    recipe: Recipe | None = None
    """Where suggestions come from. With none, they extend the draft's own tracks and name."""
    is_journey: bool = False
    """Whether a suggestion belongs at one place in the list, as in a bridge."""
    origin: Playlist | None = None
    """The playlist that it began as, and may be saved over."""
    wishes: Wishes = DEFAULT_WISHES
    lacking: int = 0
    """How many of the suggestions that were last asked for could not be found."""
    key: str = field(default_factory=lambda: uuid4().hex)
    """The same for every state of one draft."""

    @property
    def tracks(self) -> list[Track]:
        return [row.track for row in self.rows]

    def with_tracks(self, tracks: Iterable[Track], reason: str = "") -> Self:
        return self._with([*self.rows, *(Row(track, reason) for track in tracks)])

    def marked(self, places: Collection[int], mark: str, value: bool) -> Self:
        """`mark` is "kept" or "pinned". Either clears a warning."""
        marks: dict[str, Any] = {mark: value, "warning": ""}
        rows = enumerate(self.rows)
        return self._with(replace(row, **marks) if n in places else row for n, row in rows)

    def moved(self, places: Collection[int], before: int) -> Self:
        staying = [(n, row) for n, row in enumerate(self.rows) if n not in places]
        return self._with([
            *(row for n, row in staying if n < before),
            *(self.rows[n] for n in sorted(places)),
            *(row for n, row in staying if n >= before),
        ])  # fmt: skip

    def without(self, places: Collection[int]) -> Self:
        return self._with(row for n, row in enumerate(self.rows) if n not in places)

    def without_warned(self) -> Self:
        return self._with(row for row in self.rows if not row.warning)

    def with_more(self, atlas: Atlas, count: int) -> Self:
        """A journey is spread over the longer list, and anything else goes on at the end."""
        longer = self._filled(atlas, self._open * self.is_journey + self._after(count))
        if len(self.rows) > 1 and (last := self.rows[-1]).pinned:
            return longer.moved([longer.rows.index(last)], len(longer.rows))
        return longer

    def with_wishes(self, atlas: Atlas, wishes: Wishes) -> Self:
        """With the open rows suggested anew. Any that an earlier wish left empty are filled too."""
        return replace(self, wishes=wishes)._filled(atlas, self._open + self._after(self.lacking))

    def with_others(self, atlas: Atlas) -> Self:
        """With other suggestions in the open rows."""
        passed = (*self.wishes.passed, *(self.rows[n].track for n in self._open))
        return self.with_wishes(atlas, replace(self.wishes, passed=passed))

    def rejecting(self, atlas: Atlas, places: Collection[int]) -> Self:
        """A suggestion gives way to another. Any other track just goes."""
        rejected = (*self.wishes.rejected, *(self.rows[n].track for n in places))
        own = {n for n in places if not self.rows[n].suggested}
        left = [n for n in range(len(self.rows)) if n not in own]
        draft = replace(self.without(own), wishes=replace(self.wishes, rejected=rejected))
        return draft._filled(atlas, [now for now, n in enumerate(left) if n in places])

    def ordered(self, atlas: Atlas, arc: str | None = None, by: str = "tempo") -> tuple[Self, str]:
        """Also says what ordering did."""
        pins = {n: n for n, row in enumerate(self.rows) if row.pinned}
        found = order(atlas, self.tracks, pins=pins, arc=arc, by=by)
        return replace(self._with(self.rows[n] for n in found.places), is_journey=False), str(found)

    def with_warnings(self, findings: Findings) -> Self:
        """With the rows flagged that tidying found, unless they are kept."""
        # Rows will move, so a repeat is told by its title and not its place.
        titles = {
            n: f"Repeats “{self.rows[first].track.label}”" for n, first in findings.repeats.items()
        }
        remarks = findings.remarks | titles
        doubts = ("" if row.kept else remarks.get(n, "") for n, row in enumerate(self.rows))
        return self._with(replace(row, warning=next(doubts)) for row in self.rows)

    @property
    def _open(self) -> list[int]:
        return [place for place, row in enumerate(self.rows) if row.is_open]

    def _after(self, count: int) -> list[int]:
        return list(range(len(self.rows), len(self.rows) + count))

    def _with(self, rows: Iterable[Row]) -> Self:
        return replace(self, rows=tuple(rows))

    def _filled(self, atlas: Atlas, places: Sequence[int]) -> Self:
        """With new suggestions at these places, which rise and may run past the end."""
        if not places:
            return self
        slots: list[Row | None] = [*self.rows, *[None] * (places[-1] + 1 - len(self.rows))]
        for place in places:
            slots[place] = None
        staying = [row for row in slots if row]
        wanted = len(slots) if self.is_journey else len(places) + min(len(staying), _ALTERNATIVES)
        suggestions = self._suggested(atlas, staying, min(wanted, MAX_TRACKS))
        ideal_positions = {
            suggestion: n * len(slots) / len(suggestions)
            for n, suggestion in enumerate(suggestions)
        }
        for place in places:
            around = filter(None, slots[max(place - 1, 0) : place + 2])
            taken = {artist_of(row.track) for row in around} - {None}
            fitting = [
                suggestion
                for suggestion in ideal_positions
                if artist_of(suggestion.track) not in taken
            ]
            if self.is_journey:
                fitting.sort(key=lambda suggestion: abs(ideal_positions[suggestion] - place))
            for suggestion in fitting[:1]:
                slots[place] = Row(suggestion.track, suggestion.reason, suggested=True)
                del ideal_positions[suggestion]
        return replace(self._with(filter(None, slots)), lacking=slots.count(None))

    def _suggested(self, atlas: Atlas, staying: list[Row], count: int) -> list[Suggestion]:
        own = [row.track for row in staying if not row.suggested]
        kept = [row.track for row in staying if row.suggested and not row.is_open]
        beside = [row.track for row in staying if row.is_open]
        if self.recipe is None:
            wishes = replace(self.wishes, kept=kept, beside=beside)
            seed = Seed.of_tracks(self.name, own, self.origin.id if self.origin else None)
            return extend(atlas, seed, count, wishes)
        wishes = replace(self.wishes, kept=own + kept, beside=beside)
        return self.recipe(atlas, count=count, wishes=wishes)
