"""The reference pipeline: musicnn layer by layer as its author wrote it, with no shortcuts."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from engine.audio.tagger.checkpoint import Variables
from engine.audio.tags import Tags


class ReferenceMusicnn:
    def __init__(self, variables: Variables) -> None:
        # Denormal weights would slow it down, which would flatter the comparison.
        self._weights = {
            name: torch.tensor(values * (np.abs(values) > 1e-15))
            for name, values in variables.items()
        }

    @torch.inference_mode()
    def tag(self, patches: NDArray[np.float32]) -> Tags:
        image = self._norm(torch.from_numpy(patches)[:, None], 0)
        front = [self._layer(image, number).amax(dim=3) for number in range(5)]
        layers = [torch.cat(front, dim=1)]
        for number in (5, 6, 7):
            output = self._layer(layers[-1].mT[:, None], number)[..., 0]
            layers.append(output if number == 5 else output + layers[-1])
        features = torch.cat(layers, dim=1)
        pooled = torch.stack([features.amax(dim=2), features.mean(dim=2)], dim=2).flatten(1)
        hidden = self._norm(self._dense(self._norm(pooled, 9), 0).relu(), 10)
        return self._dense(hidden, 1).sigmoid().numpy()

    def _variables(self, kind: str, number: int, *names: str) -> list[Tensor]:
        return [self._weights[f"{kind}{f'_{number}' * bool(number)}/{name}"] for name in names]

    def _norm(self, values: Tensor, number: int) -> Tensor:
        names = ("moving_mean", "moving_variance", "gamma", "beta")
        mean, variance, gamma, beta = self._variables("batch_normalization", number, *names)
        return functional.batch_norm(values, mean, variance, gamma, beta, eps=0.001)

    def _layer(self, image: Tensor, number: int) -> Tensor:
        kernel, bias = self._variables("conv2d", number, "kernel", "bias")
        padded = functional.pad(image, (0, 0, (len(kernel) - 1) // 2, len(kernel) // 2))
        sums = functional.conv2d(padded, kernel.permute(3, 2, 0, 1), bias)
        return self._norm(sums.relu(), number + 1)

    def _dense(self, values: Tensor, number: int) -> Tensor:
        kernel, bias = self._variables("dense", number, "kernel", "bias")
        return values @ kernel + bias
