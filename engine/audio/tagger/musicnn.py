"""musicnn (Pons and Serra, 2019) in torch, for the author's `MSD_musicnn` weights.

It gives the published network's outputs for a fraction of its work, in two ways. Weight decay left
most of the filters at zero, so their constant outputs are filled in and not computed. And the
front end pools before its bias, ReLU and batch norm, which are monotonic.
"""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from engine.audio.tagger.checkpoint import Variables
from engine.audio.tags import Tags

_EPSILON = 0.001
_DEAD_WEIGHT = 1e-6
"""A filter with no larger weight changes no output."""


class Musicnn(nn.Module):
    def __init__(self, variables: Variables) -> None:
        super().__init__()

        def layer(kind: str, number: int) -> dict[str, Tensor]:
            prefix = f"{kind}_{number}/" if number else f"{kind}/"
            names = (name for name in variables if name.startswith(prefix))
            return {name.removeprefix(prefix): torch.tensor(variables[name]) for name in names}

        norms = [_BatchNorm(layer("batch_normalization", number)) for number in range(11)]
        self.input_norm, self.pooled_norm, self.hidden_norm = norms[0], norms[9], norms[10]
        self.front = nn.ModuleList(_FrontEnd(layer("conv2d", n), norms[n + 1]) for n in range(5))
        self.middle = nn.ModuleList(_MidEnd(layer("conv2d", n), norms[n + 1]) for n in range(5, 8))
        self.hidden, self.output = (_dense(layer("dense", number)) for number in range(2))

    def forward(self, patches: Tensor) -> Tensor:
        """(patches, frames, bands) of log-mel power to (patches, 50) probabilities."""
        patches = self.input_norm(patches)
        layers = [torch.cat([each(patches) for each in self.front], dim=2)]
        layers.append(self.middle[0](layers[0]))
        for each in self.middle[1:]:
            layers.append(each(layers[-1]) + layers[-1])
        features = torch.cat(layers, dim=2)
        pooled = torch.stack([features.amax(dim=1), features.mean(dim=1)], dim=2).flatten(1)
        hidden = self.hidden_norm(self.hidden(self.pooled_norm(pooled)).relu())
        return self.output(hidden).sigmoid()

    @torch.inference_mode()
    def tag(self, patches: NDArray[np.float32]) -> Tags:
        return self(torch.from_numpy(patches).to(self.output.weight.device)).cpu().numpy()


class _BatchNorm(nn.Module):
    def __init__(self, weights: dict[str, Tensor]) -> None:
        super().__init__()
        scale = weights["gamma"] / (weights["moving_variance"] + _EPSILON).sqrt()
        self.scale = _frozen(scale)
        self.shift = _frozen(weights["beta"] - scale * weights["moving_mean"])

    def forward(self, values: Tensor) -> Tensor:
        return torch.addcmul(self.shift, values, self.scale)


class _FrontEnd(nn.Module):
    """Time-frequency convolutions, max-pooled over frequency."""

    def __init__(self, weights: dict[str, Tensor], norm: _BatchNorm) -> None:
        super().__init__()
        kernel = weights["kernel"][:, :, 0]
        self.frames = len(kernel)
        self.live = nn.Buffer(torch.nonzero(kernel.abs().amax(dim=(0, 1)) > _DEAD_WEIGHT)[:, 0])
        # Where the batch norm's scale is negative, the maximum output comes from the minimum sum.
        self.signs = nn.Buffer(torch.where(norm.scale[self.live] < 0, -1.0, 1.0))
        self.kernel = _frozen((kernel[..., self.live] * self.signs).permute(2, 0, 1)[:, None])
        self.bias, self.norm = _frozen(weights["bias"]), norm

    def forward(self, patches: Tensor) -> Tensor:
        padded = functional.pad(patches, (0, 0, (self.frames - 1) // 2, self.frames // 2))
        sums = patches.new_zeros(*patches.shape[:2], len(self.bias))
        pooled = functional.conv2d(padded[:, None], self.kernel).amax(dim=3)
        sums[..., self.live] = pooled.mT * self.signs
        return self.norm((sums + self.bias).relu_())


class _MidEnd(nn.Module):
    """A temporal convolution over seven frames of all channels."""

    def __init__(self, weights: dict[str, Tensor], norm: _BatchNorm) -> None:
        super().__init__()
        self.kernel = _frozen(weights["kernel"][:, :, 0].permute(2, 1, 0))
        self.bias, self.norm = _frozen(weights["bias"]), norm

    def forward(self, features: Tensor) -> Tensor:
        sums = functional.conv1d(features.mT, self.kernel, self.bias, padding=3)
        return self.norm(sums.mT.relu())


def _dense(weights: dict[str, Tensor]) -> nn.Linear:
    layer = nn.Linear(*weights["kernel"].shape)
    layer.weight, layer.bias = _frozen(weights["kernel"].T), _frozen(weights["bias"])
    return layer


def _frozen(values: Tensor) -> nn.Parameter:
    """An untrained parameter. Tiny values are flushed to zero, since denormals are slow."""
    return nn.Parameter((values * (values.abs() > 1e-15)).contiguous(), requires_grad=False)
