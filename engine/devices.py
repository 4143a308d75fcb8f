"""Chooses the device on which torch works. Only worker processes import this."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch

from engine.errors import PlayscapeError

_CPU = torch.device("cpu")
# pytorch#197805, #190056 and #181213. Every job here would meet at least one of them: analysis
# calls from several threads, the transition LSTM has dropout, and batches vary in shape.
_MPS_FAULTS = "torch 2.13 has known faults on Apple GPUs"


@dataclass(frozen=True)
class DeviceChoice:
    device: torch.device
    reason: str = ""
    """Why the computer's GPU is not used. Empty if it is, or none exists, or none was wanted."""

    def stage(self, activity: str) -> str:
        """A progress stage, such as "Learning on the GPU"."""
        hardware = "processor" if self.device.type == "cpu" else "GPU"
        return f"{activity} on the {hardware}" + f", because {self.reason}" * bool(self.reason)

    @property
    def notes(self) -> list[str]:
        """A note for the model if the GPU was passed over."""
        return [f"{self.stage('Trained')}."] * bool(self.reason)


def choose_device(wanted: str, gigabytes: float = 0) -> DeviceChoice:
    """`wanted` is one of `engine.settings.DEVICES`, and the work needs `gigabytes` on a GPU.

    A GPU is chosen only if a small computation has run on it and it has that much memory free.
    Otherwise "auto" gives the processor, and "cuda" is refused.
    """
    if wanted == "cpu":
        return DeviceChoice(_CPU)
    gpu = torch.accelerator.current_accelerator(check_available=True)
    if gpu and wanted in ("auto", gpu.type):
        if gpu.type == "mps":
            return DeviceChoice(_CPU, _MPS_FAULTS)
        if not (reason := _fault_of(gpu, gigabytes)):
            return DeviceChoice(gpu)
    elif wanted != "mps" and shutil.which("nvidia-smi"):
        has_cuda = torch.backends.cuda.is_built()
        reason = "torch cannot use the NVIDIA driver" if has_cuda else "torch is a CPU-only build"
    else:
        reason = ""
    if wanted == "auto":
        return DeviceChoice(_CPU, reason)
    cause = f"Cannot use the GPU: {reason}" if reason else f"This computer has no {wanted} device"
    raise PlayscapeError(f"{cause}. Choose auto or cpu.")


@contextmanager
def explaining_gpu_errors() -> Iterator[None]:
    """Turns a GPU's failure into a message that says what to do. Also a decorator."""
    try:
        yield
    except torch.OutOfMemoryError as error:
        raise PlayscapeError(
            "The GPU ran out of memory. Close other programs that use it, or choose the device cpu."
        ) from error
    except torch.AcceleratorError as error:
        raise PlayscapeError(
            f"The GPU failed ({first_line(error)}). Try again, or choose the device cpu."
        ) from error


def first_line(error: Exception) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[0][:100]


def _fault_of(gpu: torch.device, gigabytes: float) -> str:
    """Why the GPU cannot be used, or "" if it can."""
    try:
        _try_kernels(gpu)
        free = torch.accelerator.get_memory_info(gpu)[0] / 1e9
    except Exception as error:  # The kind of error depends on the build and the driver.
        return f"a test on the GPU failed ({first_line(error)})"
    if gigabytes > free:
        return f"this needs about {gigabytes:.1f} GB of GPU memory and {free:.1f} GB are free"
    return ""


def _try_kernels(device: torch.device) -> None:
    """A card that is too old counts as available, and fails at its first kernel."""
    values = torch.ones(1, 4, 4, device=device)
    # One call each for torch's own kernels, cuBLAS and cuDNN.
    torch.nn.functional.conv1d(values @ (values + 1), values).sum().item()
