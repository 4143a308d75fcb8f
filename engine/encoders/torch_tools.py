"""What the encoders that train in torch have in common."""

from contextlib import AbstractContextManager

import torch


def learning_on(device: torch.device) -> str:
    return f"Learning on the {'processor' if device.type == 'cpu' else 'GPU'}"


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 where the hardware has it. It has float32's range, so no loss needs scaling."""
    if device.type == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "mps":
        is_fast = torch.backends.mps.is_macos_or_newer(14, 0)
    else:
        is_fast = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.autocast(device.type, torch.bfloat16, enabled=is_fast)


def descend_rows(
    table: torch.Tensor,
    history: torch.Tensor,
    rows: torch.Tensor,
    gradient: torch.Tensor,
    rate: float,
) -> None:
    """Adagrad with one number a row, so the optimiser needs almost no memory."""
    squares = history[rows] + torch.linalg.vector_norm(gradient, dim=1) ** 2
    history[rows] = squares
    gradient *= (-rate / (squares.sqrt() + 1e-9))[:, None]
    table.index_put_((rows,), gradient.add_(table.index_select(0, rows)))
