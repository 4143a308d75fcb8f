"""The list of encoders. To add one, write a module like `EncoderModule` and add it to `ENCODERS`.

`--help` and `engine.settings` import this file, so it imports no encoder until one is used.
"""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, cast

from engine.errors import PlayscapeError

if TYPE_CHECKING:
    from engine.arrays import Vectors
    from engine.encoders.cost import Cost
    from engine.features import Corpus, Keys
    from engine.progress import Report
    from engine.settings import Settings


@dataclass(frozen=True)
class EncoderSpec:
    module: str
    title: str
    """The start of a new model's name."""
    description: str
    settings: tuple[str, ...] = ()
    """The fields of `Settings` that it reads, besides those that every encoder has."""
    reads_order: bool = False
    uses_audio_tags: bool = False
    uses_genres: bool = False
    """Whether a small library's model appends genre features to its vectors."""
    is_given_length: bool = False
    """Whether a playlist's length is written into its vector, and not learnt."""
    can_generate: bool = False
    requires: tuple[str, str] | None = None
    """A package that training needs, and what to tell a person who lacks it."""

    def __str__(self) -> str:
        return self.description


# fmt: off
_BAG = ("epochs", "max_examples", "batch_size", "temperature", "learning_rate")
_SKIP_GRAM = ("epochs", "max_tracks", "min_count", "window", "negative", "ns_exponent", "workers")
_RNN = (
    "epochs", "learning_rate", "max_tracks", "min_count", "layers", "cell", "optimiser", "init",
    "attention_dropout", "pooling", "patience",
)
_GENSIM = "gensim", (
    "it has no build for Python 3.14."
    " Choose another encoder, or install Playscape with Python 3.11 to 3.13."
)
ENCODERS = {
    "contrastive": EncoderSpec(
        "engine.encoders.contrastive.encoder", "Contrastive",
        "Learns which tracks, artists and words of names belong together.",
        _BAG, uses_audio_tags=True, uses_genres=True),
    "weave": EncoderSpec(
        "engine.encoders.weave", "Weave",
        "The same, and also knows a playlist's length, variety and order.",
        _BAG, uses_audio_tags=True, reads_order=True, is_given_length=True),
    "bow": EncoderSpec(
        "engine.encoders.averages", "BOW",
        "From the thesis: the mean of skip-gram track vectors.",
        _SKIP_GRAM, requires=_GENSIM),
    "sif": EncoderSpec(
        "engine.encoders.averages", "SIF",
        "From the thesis: their weighted mean, less what all playlists share.",
        (*_SKIP_GRAM, "sif_a"), requires=_GENSIM),
    "nmt": EncoderSpec(
        "engine.encoders.sequence.encoder", "NMT",
        "From the thesis: a sequence autoencoder that reads forwards.",
        _RNN, reads_order=True),
    "gnmt": EncoderSpec(
        "engine.encoders.sequence.encoder", "GNMT",
        "From the thesis: the same, with a two-way first layer and residuals.",
        _RNN, reads_order=True),
    "dbrnn": EncoderSpec(
        "engine.encoders.sequence.encoder", "DBRNN",
        "From the thesis: the same, with every layer two-way.",
        _RNN, reads_order=True),
    "vae": EncoderSpec(
        "engine.encoders.sequence.encoder", "VAE",
        "Proposed by the thesis: a variational autoencoder, which also generates.",
        _RNN, reads_order=True, can_generate=True),
}
# fmt: on
GIVEN = "given"
"""The encoder of a model that was made from given vectors. It cannot be chosen for training."""
_GIVEN_SPEC = EncoderSpec("engine.encoders.ridge", "Given vectors", "A fit to given vectors.")


class Encoder(Protocol):
    @property
    def keys(self) -> Keys:
        """The sorted feature keys that it knows."""

    def encode(self, corpus: Corpus) -> Vectors:
        """(playlists, dimensions). A row has length 1, or 0 if it has no known feature."""


class EncoderModule(Protocol):
    def preset(self, settings: Settings) -> dict[str, Any]:
        """The values of its own settings, at `settings.preset`."""

    def cost(self, settings: Settings, playlists: int, entries: int, tracks: int) -> Cost:
        """An estimate for `fit` on a library of this size."""

    def fit(
        self,
        corpus: Corpus,
        settings: Settings,
        folder: Path,
        report: Report,
        checkpoint: Path | None,
    ) -> list[str]:
        """Trains, saves into `folder`, and returns notes for the model.

        It saves its keys as `keys.npy`, and their vectors as `table.npy`. Any array whose name ends
        in `table` has one row for each key, which is what lets a model move to another library.
        A reported preview holds some playlists' vectors. A long training keeps its state at
        `checkpoint`, and resumes from what it finds there.
        """

    def load(self, folder: Path) -> Encoder: ...


def encoder_spec(name: str) -> EncoderSpec:
    return _GIVEN_SPEC if name == GIVEN else ENCODERS[name]


def encoder_module(name: str) -> EncoderModule:
    """Imports the module of the encoder with this name."""
    return cast(EncoderModule, import_module(encoder_spec(name).module))


def why_unavailable(name: str) -> str | None:
    """Why this encoder cannot be trained here, or None. Its trained models open all the same."""
    if name == GIVEN:
        return "A model of given vectors cannot be trained again. Choose an encoder."
    if (needed := ENCODERS[name].requires) and not find_spec(needed[0]):
        return f"The {name} encoder needs {needed[0]}, which is not installed: {needed[1]}"
    return None


def fit_encoder(
    corpus: Corpus, settings: Settings, folder: Path, report: Report, checkpoint: Path | None = None
) -> list[str]:
    """Filters the corpus and fits an encoder to it. Returns notes for the model."""
    from engine.features import apply_filters  # scipy is slow to import

    if reason := why_unavailable(settings.encoder):
        raise PlayscapeError(reason)
    kept, removals = apply_filters(corpus, settings)
    if not len(kept):
        raise PlayscapeError(
            f"The filters leave nothing to train on. {' '.join(map(str, removals))}"
        )
    notes = encoder_module(settings.encoder).fit(kept, settings, folder, report, checkpoint)
    return [*notes, *map(str, removals)]
