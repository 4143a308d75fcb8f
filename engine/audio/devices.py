"""Where torch does its work."""

import torch

from engine.errors import PlayscapeError


def device_for(wanted: str) -> torch.device:
    """`wanted` is one of `engine.settings.DEVICES`."""
    best = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    if wanted not in ("auto", "cpu", best.type):
        raise PlayscapeError(f"This computer has no {wanted} device. Choose auto or cpu.")
    return best if wanted == "auto" else torch.device(wanted)
