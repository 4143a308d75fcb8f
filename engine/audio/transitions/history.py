"""A run of segments, and the summaries of its past from which the next one is predicted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from engine.audio.tags import Tags

MAX_SEGMENTS = 50
BLEND = np.array([0.3, 0.33, 0.17, 0.05, 0.15], np.float32)
"""The share of each of `History.summaries` in the blend. Fitted on game music."""
_FADING = 0.7
_ECHO_REACH = 0.15


@dataclass(frozen=True)
class History:
    tags: Tags
    """(segments, 50), in the order in which they are read."""
    opens: NDArray[np.bool_]
    """Which of them are the first that is read of their track."""
    backward: bool = False

    @classmethod
    def of(cls, tracks: Sequence[Tags], *, backward: bool = False) -> Self:
        """`tracks` are in playing order. Read `backward`, it leads to what comes before them."""
        read = [tags[::-1] for tags in reversed(tracks)] if backward else tracks
        opens = np.concatenate([np.arange(len(tags)) == 0 for tags in read])
        return cls(np.concatenate(read), opens, backward)

    def __len__(self) -> int:
        return len(self.tags)

    def __getitem__(self, part: slice) -> Self:
        return type(self)(self.tags[part], self.opens[part], self.backward)

    def summaries(self, usual: Tags) -> Tags:
        """(segments, 5, 50), each from that segment and the earlier ones alone.

        They are the segment itself, a fading mean, an echo of what followed segments like it, the
        plain mean, and the `usual` tags of the collection.
        """
        steps, roots = np.arange(len(self)), np.sqrt(self.tags)
        ago, echo = steps[:, None] - steps, np.full((len(self),) * 2, 1e-12)
        echo[:, 1:] += np.exp(-((roots[:, None] - roots[:-1]) ** 2).sum(axis=2) / _ECHO_REACH)
        weights = np.tril([ago == 0, _FADING ** np.abs(ago), echo, ago >= 0]).astype(np.float32)
        means = weights / weights.sum(axis=2, keepdims=True) @ self.tags
        return np.stack([*means, np.broadcast_to(usual, self.tags.shape)], axis=1)
