"""Clusters spellings into recordings by union-find, where names or paths would merge too much.

Ids and ISRCs always link. Paths, then names, then fuzzy matches link only what does not conflict.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from engine.library.identity import conflicts
from engine.library.identity.conflicts import Evidence
from engine.library.identity.fuzzy_match import ParsedName, match_score, same_artist


class Spelling(NamedTuple):
    id: int
    track: int | None
    id_key: int | None
    isrc_key: int | None
    name_key: int | None
    title_key: str | None
    base_title_key: int | None
    file: str | None
    service_id: str | None
    named_by_path: bool
    evidence: Evidence
    name: ParsedName


def cluster(spellings: Sequence[Spelling]) -> tuple[dict[int, int], set[int]]:
    """The lowest id in each spelling's cluster, and the spellings whose name must not link.

    A name that was guessed from a path does not link once that file's tags are known.
    """
    clusters = _Clusters(spellings)
    for key in ("id_key", "isrc_key"):
        for group in _groups_by(spellings, key):
            for other in group[1:]:
                clusters.merge(group[0], other)

    overruled = set()
    for group in _groups_by(spellings, "file"):
        # The latest comes first, as that is the file which lies there now.
        ordered = sorted(group, key=lambda one: (one.named_by_path, -one.id))
        files: list[list[Spelling]] = []
        for one in ordered:
            file = next((file for file in files if is_same_file(one, file)), None)
            if file is None:
                files.append([one])
                continue
            file.append(one)
            clusters.merge(file[0], one)
            if one.named_by_path and not file[0].named_by_path and file[0].name_key:
                overruled.add(one.id)

    named = [one for one in spellings if one.id not in overruled]
    for group in _groups_by(named, "name_key"):
        _merge_same_name(clusters, group)
    for group in _groups_by(named, "track"):
        _keep_fuzzy_matches(clusters, group)
    return clusters.lowest_ids(), overruled


def is_same_file(one: Spelling, others: Iterable[Spelling]) -> bool:
    """Whether spellings with one path agree. A path may be reused, or hold a whole mix."""
    return not any(_is_other_file(one, other) for other in others)


def compatible_tracks(own: set[Evidence], candidates: Mapping[int, set[Evidence]]) -> list[int]:
    """The candidates that `own` does not conflict with, or just the first of the same length."""
    fitting = [key for key, theirs in candidates.items() if not conflicts.conflict(own, theirs)]
    return [key for key in fitting if conflicts.same_length(own, candidates[key])][:1] or fitting


def forbids_merge(ones: Sequence[Spelling], others: Sequence[Spelling]) -> bool:
    """Whether anything forbids a fuzzy match between two tracks."""
    if conflicts.conflict({one.evidence for one in ones}, {other.evidence for other in others}):
        return True
    first, second = (
        {(one.base_title_key, one.name) for one in side if one.name_key and not one.named_by_path}
        for side in (ones, others)
    )
    # Else a remixer or a partner would chain two artists' songs of one title.
    return any(
        key == other_key and not same_artist(one, other)
        for key, one in first
        for other_key, other in second
    )


class _Clusters:
    def __init__(self, spellings: Sequence[Spelling]) -> None:
        self._spellings = {one.id: one for one in spellings}
        self._sets = DisjointSet(self._spellings)

    def merge(self, one: Spelling, other: Spelling) -> None:
        self._sets.merge(one.id, other.id)

    def root(self, one: Spelling) -> int:
        return int(self._sets[one.id])

    def members(self, one: Spelling) -> list[Spelling]:
        return [self._spellings[id] for id in self._sets.subset(one.id)]

    def lowest_ids(self) -> dict[int, int]:
        return {id: min(ids) for ids in self._sets.subsets() for id in ids}


def _groups_by(spellings: Iterable[Spelling], field: str) -> list[list[Spelling]]:
    groups = defaultdict(list)
    for one in spellings:
        if (value := getattr(one, field)) is not None:
            groups[value].append(one)
    return [group for group in groups.values() if len(group) > 1]


def _is_other_file(one: Spelling, other: Spelling) -> bool:
    if conflicts.lengths_differ(one.evidence, other.evidence):
        return True
    if one.isrc_key and other.isrc_key and one.isrc_key != other.isrc_key:
        return True
    # Analysis gives an untagged file a UUID that is made from its sound.
    ids = {each.service_id for each in (one, other)}
    if len(ids) > 1 and all(id and ":" not in id for id in ids):
        return True
    if one.named_by_path or other.named_by_path:
        return False
    if (one.title_key or one.name.title) != (other.title_key or other.name.title):
        return True
    return bool(one.name_key and other.name_key) and not same_artist(one.name, other.name)


def _merge_same_name(clusters: _Clusters, group: list[Spelling]) -> None:
    """Merges clusters, those with the most evidence first. One that fits several joins none."""
    firsts = {clusters.root(one): one for one in reversed(group)}.values()
    units = [(one, {each.evidence for each in clusters.members(one)}) for one in firsts]
    units.sort(key=lambda unit: (-sum(map(any, zip(*unit[1], strict=True))), unit[0].id))
    heads, recordings = {one.id: one for one in firsts}, dict[int, set[Evidence]]()
    undecided: dict[tuple[int, ...], dict[int, set[Evidence]]] = defaultdict(dict)
    for one, own in units:
        pool = recordings
        if len(fitting := compatible_tracks(own, pool)) > 1:
            pool = undecided[tuple(fitting)]
            fitting = compatible_tracks(own, pool)
        head = fitting[0] if fitting else one.id
        pool.setdefault(head, set()).update(own)
        clusters.merge(heads[head], one)


def _keep_fuzzy_matches(clusters: _Clusters, track: list[Spelling]) -> None:
    """Merges again the parts of one track that are fuzzy matches."""
    for group in _groups_by((one for one in track if one.name_key), "base_title_key"):
        distinct = {(clusters.root(one), one.name): one for one in group}.values()
        for one, other in combinations(distinct, 2):
            if clusters.root(one) != clusters.root(other) and match_score(one.name, other.name):
                ones, others = clusters.members(one), clusters.members(other)
                # Clusters of one name that are still apart are in conflict.
                names = {each.name_key for each in ones} & {each.name_key for each in others}
                if not (names - {None} or forbids_merge(ones, others)):
                    clusters.merge(one, other)
