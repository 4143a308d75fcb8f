"""Simulates the fault of a GPU that `GPU_FAULT` names, in each worker that uses torch.

Python runs this at the start of each process that has the folder on its path.
"""

import os
import sys


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def simulate(fault):
    import torch

    if fault in ("cuda", "mps"):
        # It is reported as available, and no tensor can be put on it.
        torch.accelerator.current_accelerator = lambda check_available=False: (
            torch.device(fault) if check_available else None
        )
        torch.cuda._lazy_init = raising(RuntimeError("no kernel image is available"))
    elif fault == "full":
        full = torch.OutOfMemoryError("CUDA out of memory")
        torch.optim.Optimizer.load_state_dict = raising(full)
    elif fault == "tagger":
        from engine.audio.tagger.musicnn import Musicnn

        forward, failure = Musicnn.forward, raising(RuntimeError("unspecified launch failure"))
        # It starts well, and fails on the first music.
        Musicnn.forward = lambda self, patches: (failure if patches.any() else forward)(
            self, patches
        )


if sys.orig_argv[-1].startswith(("engine.encoders.", "engine.audio.")):
    simulate(os.environ["GPU_FAULT"])
