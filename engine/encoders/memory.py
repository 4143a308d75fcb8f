"""How much memory an encoder's training holds on its torch device."""

from engine.presets import BAGS, SEQUENCES
from engine.settings import Settings

MAX_BAG_NUMBERS = 2**27
"""512 MB of vectors. The rarest features beyond it still count when neighbours are ranked."""
WIDEST_TRACK = 256
"""So that the vectors of 2.5 million tracks take 2.6 GB."""
NUMBERS_OF_A_BATCH = 150_000_000


def stack_weights(settings: Settings) -> int:
    """The parameters in one stack of a sequence model's recurrent layers."""
    return settings.layers * (8 if settings.cell == "lstm" else 6) * settings.dimensions**2


def network_weights(settings: Settings) -> int:
    return 2 * stack_weights(settings) + 5 * settings.dimensions**2


def gpu_gigabytes(settings: Settings, rows: int) -> float:
    """For a table of `rows` vectors. Counted from the tensors' sizes, and not measured on a GPU."""
    if settings.encoder in BAGS:
        # The table, and a batch's matrix of similarities with its softmaxes and gradients.
        numbers = rows * (settings.dimensions + 1) + 6 * settings.batch_size**2
    elif settings.encoder in SEQUENCES:
        # The table, and each weight with its gradient and Adam's two moments.
        width = min(settings.dimensions, WIDEST_TRACK)
        numbers = rows * (width + 1) + 4 * network_weights(settings)
    else:
        return 0.0
    return 4 * (numbers + NUMBERS_OF_A_BATCH) / 1e9
