"""Has a `vae` model write a playlist, around one that it has read or from one to another."""

from dataclasses import replace

import numpy as np

from engine.arrays import Vectors, indices_in
from engine.atlas import Atlas, TrackArrays
from engine.compose.candidates import own_keys, owned
from engine.compose.diversity import DiversityFilter, iter_tracks
from engine.compose.extending import extend
from engine.compose.seeds import Seed, Start
from engine.compose.wishes import DEFAULT_WISHES, Suggestion, Wishes, check_count
from engine.encoders import Encoder, SequenceEncoder, encoder_spec
from engine.encoders import encoder as sequence
from engine.errors import PlayscapeError
from engine.features import FeatureKind
from engine.model import folders

_MIN_READ = 5
_MAX_NOISE = 0.5
"""As a share of the latent vector's distance from the centre of all playlists."""
_KEPT_WEIGHT, _REJECTED_WEIGHT = 0.25, 0.15
_TEMPERATURES, _POPULARITY_WEIGHTS = (0.2, 0.7), (0.55, 0.1)
"""From no adventure to the most."""


def generator_of(atlas: Atlas) -> folders.ModelInfo | None:
    """The atlas's own model if it is a `vae`, or else the library's newest that is."""
    infos = [atlas.model.info, *reversed(folders.models(atlas.library))]
    return next((info for info in infos if encoder_spec(info.settings.encoder).can_generate), None)


def generate(
    atlas: Atlas,
    start: Start,
    end: Start | None = None,
    count: int = 30,
    wishes: Wishes = DEFAULT_WISHES,
    *,
    seed: int = 0,
) -> list[Suggestion]:
    """Decodes new tracks, never those that it was given. Each `seed` gives another sample."""
    check_count(count)
    if seed < 0:
        raise PlayscapeError("The seed cannot be negative")
    if (info := generator_of(atlas)) is None:
        raise PlayscapeError("Generating needs a model with the vae encoder. Train one first.")
    with folders.reading(info.id):
        encoder = sequence.load(folders.folder_of(atlas.library, info.id) / "encoder")
    ends = [Seed.of(atlas.library, each) for each in (start, end) if each is not None]
    encodable = [_encodable(atlas, encoder, each) for each in ends]
    states = _latent_vectors(encoder, encodable, count, wishes, np.random.default_rng(seed))

    given = [track for each in ends for track in each.library_tracks(atlas.library)]
    excluded = TrackArrays.of([*given, *wishes.excluded])
    allowed = np.isin(encoder.keys, FeatureKind.TRACK.keys(excluded.ids), invert=True)
    if wishes.new_to_me:
        allowed &= ~np.isin(encoder.keys, own_keys(atlas))
    if wishes.owned:
        allowed &= np.isin(encoder.keys, FeatureKind.TRACK.keys(owned(atlas)[0].ids))
    if not allowed.any():
        return []
    temperature = float(np.interp(wishes.adventure, (0, 1), _TEMPERATURES))
    log_popularity = float(np.interp(wishes.adventure, (0, 1), _POPULARITY_WEIGHTS))
    options, probabilities = encoder.decode(states, allowed, temperature, log_popularity, seed)

    diversity, suggestions = DiversityFilter(wishes, given), []
    for step, keys in enumerate(options):
        if found := diversity.take_first(
            iter_tracks(atlas.library, FeatureKind.numbers(keys), batch=8)
        ):
            way = f"{step / max(count - 1, 1):.0%} of the way to" if ends[1:] else "around"
            probability = float(probabilities[step, found[0]])
            reason = f"Drawn {way} {ends[-1].label}, at 1 in {1 / max(probability, 1e-6):,.0f}"
            suggestions.append(Suggestion(found[1], probability, reason))
    return suggestions


def is_encodable(encoder: Encoder, seed: Seed) -> bool:
    """Whether the encoder, which knows only tracks that recur, knows enough of the seed."""
    return len(_known(encoder, seed.sample)) >= max(_MIN_READ, len(seed.sample) / 4)


def _encodable(atlas: Atlas, encoder: Encoder, seed: Seed) -> Seed:
    """The seed, with suggested tracks added if the encoder knows too few of its own."""
    if is_encodable(encoder, seed):
        return seed
    others = _known(
        encoder, TrackArrays.of(each.track for each in extend(atlas, seed, 200, plain=True))
    )
    return replace(seed, tracks=_known(encoder, seed.sample) + others[: 2 * _MIN_READ])


def _known(encoder: Encoder, tracks: TrackArrays) -> TrackArrays:
    return tracks[indices_in(encoder.keys, FeatureKind.TRACK.keys(tracks.ids)) >= 0]


def _latent_vectors(
    encoder: SequenceEncoder,
    ends: list[Seed],
    count: int,
    wishes: Wishes,
    random: np.random.Generator,
) -> Vectors:
    """The latent vector for each track."""

    def read(tracks: TrackArrays) -> Vectors:
        """One row, or none if no track is known."""
        return encoder.states(tracks.as_playlist())[1] - encoder.centre

    points = [read(each.sample) for each in ends]
    for each, point in zip(ends, points, strict=True):
        if not len(point):
            raise PlayscapeError(f"The vae model knows none of the tracks of {each.label}")
    line = np.linspace(points[0][0], points[-1][0], count)
    # The middle of a straight line is nearer to the centre, where playlists have no character.
    radius = np.linspace(np.linalg.norm(points[0]), np.linalg.norm(points[-1]), count)[:, None]
    line *= radius / (np.linalg.norm(line, axis=1, keepdims=True) + 1e-9)
    noise = random.standard_normal(line.shape[1]) / line.shape[1] ** 0.5
    line += _MAX_NOISE * wishes.adventure * radius * noise
    for rated, weight in ((wishes.kept, _KEPT_WEIGHT), (wishes.rejected, -_REJECTED_WEIGHT)):
        line += weight * read(TrackArrays.of(rated)).sum(axis=0)
    return (line + encoder.centre).astype(np.float32)
