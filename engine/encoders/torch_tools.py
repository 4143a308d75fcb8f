"""What the encoders that train in torch have in common."""

from contextlib import AbstractContextManager

import torch


def mixed_precision(device: torch.device) -> AbstractContextManager[object]:
    """bfloat16 on a processor that has it. It has float32's range, so no loss needs scaling.

    A GPU keeps float32: cuDNN's RNNs would autocast to float16, where small gradients vanish.
    """
    is_fast = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))
    return torch.autocast("cpu", torch.bfloat16, enabled=is_fast and device.type == "cpu")


def rowwise_adagrad_step(
    table: torch.Tensor,
    accumulator: torch.Tensor,
    rows: torch.Tensor,
    gradient: torch.Tensor,
    rate: float,
) -> None:
    """Updates `table[rows]` in place. One accumulator a row needs almost no memory."""
    squares = accumulator[rows] + torch.linalg.vector_norm(gradient, dim=1) ** 2
    accumulator[rows] = squares
    gradient *= (-rate / (squares.sqrt() + 1e-9))[:, None]
    table.index_put_((rows,), gradient.add_(table.index_select(0, rows)))
