"""A sequence of segments, and the causal summaries from which the next one is predicted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Mask
from engine.audio.tags import Tags

MAX_SEGMENTS = 50
BLEND = np.array([0.3, 0.33, 0.17, 0.05, 0.15], np.float32)
"""The weight of each of `History.summaries` in the blend predictor. Fitted on game music."""
_DECAY = 0.7
_KERNEL_WIDTH = 0.15


@dataclass(frozen=True)
class History:
    tags: Tags
    """(segments, 50), in the order in which they are read."""
    is_first: Mask
    """A mask of each track's first segment in reading order."""
    backward: bool = False

    @classmethod
    def of(cls, tracks: Sequence[Tags], *, backward: bool = False) -> Self:
        """Joins `tracks`, given in playing order. `backward` reverses it, to predict the past."""
        ordered = [tags[::-1] for tags in reversed(tracks)] if backward else tracks
        is_first = np.concatenate([np.arange(len(tags)) == 0 for tags in ordered])
        return cls(np.concatenate(ordered), is_first, backward)

    def __len__(self) -> int:
        return len(self.tags)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(self.tags[part], self.is_first[part], self.backward)

    def summaries(self, mean_tags: Tags) -> Tags:
        """(segments, 5, 50), each from that segment and the earlier ones alone.

        They are the segment itself, an exponential moving average, a kernel regression on what
        followed similar segments, the running mean, and the collection's `mean_tags`.
        """
        steps, roots = np.arange(len(self)), np.sqrt(self.tags)
        lag, kernel = steps[:, None] - steps, np.full((len(self),) * 2, 1e-12)
        kernel[:, 1:] += np.exp(-((roots[:, None] - roots[:-1]) ** 2).sum(axis=2) / _KERNEL_WIDTH)
        weights = np.tril([lag == 0, _DECAY ** np.abs(lag), kernel, lag >= 0]).astype(np.float32)
        means = weights / weights.sum(axis=2, keepdims=True) @ self.tags
        return np.stack([*means, np.broadcast_to(mean_tags, self.tags.shape)], axis=1)
