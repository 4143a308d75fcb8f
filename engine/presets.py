"""What each preset means for each encoder."""

from typing import Any

Values = dict[str, Any]

BAGS = ("contrastive", "weave")
AVERAGES = ("bow", "sif")
SEQUENCES = ("nmt", "gnmt", "dbrnn", "vae")

_ALL: Values = {
    "least_playlists": 1, "least_left": 0.0, "repeats": "keep", "shortest": 1, "longest": 1_000_000,
}  # fmt: skip
_THESIS_FILTERS: Values = {
    "least_playlists": 3, "least_left": 0.3, "repeats": "drop", "shortest": 10, "longest": 5000,
}  # fmt: skip
_FOR_ANY: dict[str, Values] = {
    "quick": _ALL | {"dimensions": 64, "layout_steps": 160},
    "balanced": _ALL | {"dimensions": 128, "layout_steps": 250},
    "best": _ALL | {"dimensions": 256, "layout_steps": 500},
    "thesis": _THESIS_FILTERS | {"dimensions": 300, "layout_steps": 250},
}

_BAG: Values = {"batch_size": 512, "temperature": 0.2, "learning_rate": 0.6}
_AVERAGE: Values = {
    "least_plays": 2,
    "window": 10,
    "negatives": 5,
    "exponent": 0.75,
    "sif_a": 0.001,
}
_SEQUENCE: Values = {
    "cell": "lstm", "optimiser": "adam", "learning_rate": 0.003, "least_plays": 2, "patience": 2,
    "start": "contrastive", "blindness": 0.75, "read_out": "final", "layers": 2,
}  # fmt: skip
_BY_KIND: dict[tuple[str, ...], dict[str, Values]] = {
    BAGS: {
        "quick": _BAG | {"epochs": 4, "most_examples": 600_000},
        "balanced": _BAG | {"epochs": 10, "most_examples": 2_000_000},
        "best": _BAG | {"epochs": 24, "most_examples": 6_000_000},
        "thesis": _BAG | {"epochs": 10, "most_examples": 2_000_000},
    },
    AVERAGES: {
        "quick": _AVERAGE | {"epochs": 10, "most_tracks": 100_000_000},
        "balanced": _AVERAGE | {"epochs": 30, "most_tracks": 300_000_000},
        "best": _AVERAGE | {"epochs": 60, "most_tracks": 1_000_000_000},
        "thesis": _AVERAGE | {
            "epochs": 5, "most_tracks": 10_000_000_000, "least_plays": 5, "window": 5,
        },
    },
    SEQUENCES: {
        "quick": _SEQUENCE | {"epochs": 30, "most_tracks": 1_000_000},
        "balanced": _SEQUENCE | {"epochs": 30, "most_tracks": 2_500_000},
        "best": _SEQUENCE | {"epochs": 60, "most_tracks": 20_000_000, "layers": 3},
        "thesis": _SEQUENCE | {
            "epochs": 10, "most_tracks": 10_000_000_000, "dimensions": 500, "layers": 3,
            "learning_rate": 0.001, "start": "random", "blindness": 0.0,
            "least_plays": 3,
        },
    },
}  # fmt: skip
_VAE: Values = {"layers": 1, "read_out": "mean", "blindness": 0.5, "learning_rate": 0.002}


def values_of(encoder: str, preset: str) -> Values:
    [own] = (presets[preset] for kind, presets in _BY_KIND.items() if encoder in kind)
    return _FOR_ANY[preset] | own | (_VAE if encoder == "vae" else {})
