"""The variational autoencoder that the thesis proposes in chapter 9 (after Bowman et al. 2015).

A playlist is encoded as a Gaussian, and decoded from one sample of it. Against posterior collapse,
the decoder has no attention, the sample has a skip connection to every prediction (`theme`), and
`drop_context` hides all previous tracks (word dropout).
"""

import torch
from torch import Tensor, nn

from engine.encoders.sequence.network import Network
from engine.settings import Settings

State = Tensor | tuple[Tensor, Tensor] | None


class Variational(Network):
    def __init__(self, settings: Settings, track_width: int) -> None:
        super().__init__()
        width, cell = settings.dimensions, nn.LSTM if settings.cell == "lstm" else nn.GRU
        self._pooling = settings.pooling
        self.encoder = cell(track_width, width, settings.layers, batch_first=True)
        self.decoder = cell(track_width, width, settings.layers, batch_first=True)
        self.unknown, self.opening = (nn.Parameter(torch.zeros(track_width)) for _ in range(2))
        self.mean, self.log_variance = (nn.Linear(track_width + width, width) for _ in range(2))
        self.from_vector, self.theme, self.to_track = (
            nn.Linear(width, track_width) for _ in range(3)
        )
        # It starts as the mean of the tracks' vectors, which is already a fair playlist vector.
        with torch.no_grad():
            self.mean.weight.mul_(0.1).add_(4 * torch.eye(width, track_width + width))
            self.theme.weight.copy_(0.25 * torch.eye(track_width, width))
            self.log_variance.bias.fill_(-2)

    def posterior(self, tracks: Tensor) -> tuple[Tensor, Tensor]:
        """From (playlists, length, track width): each Gaussian's mean and log variance."""
        outputs = self.encoder(tracks)[0]
        order = outputs[:, -1] if self._pooling == "final" else outputs.mean(dim=1)
        both = torch.cat([tracks.mean(dim=1), order], dim=1)
        return self.mean(both), self.log_variance(both)

    def vectors(self, tracks: Tensor) -> Tensor:
        return self.posterior(tracks)[0]

    def forward(
        self, tracks: Tensor, noise: Tensor, *, drop_context: bool
    ) -> tuple[Tensor, Tensor]:
        """Each track's predicted embedding, and the mean KL divergence from the unit Gaussian."""
        mean, log_variance = (each.float() for each in self.posterior(tracks))
        latent = (mean + noise * (log_variance / 2).exp())[:, None]
        divergence = (mean**2 + log_variance.exp() - log_variance - 1).sum(dim=1).mean() / 2
        if drop_context:
            return self.theme(latent).expand_as(tracks), divergence
        previous = torch.cat([self.opening.expand(len(tracks), 1, -1), tracks[:, :-1]], dim=1)
        return self.decode(previous, latent)[0], divergence

    def decode(
        self, previous: Tensor, vectors: Tensor, state: State = None
    ) -> tuple[Tensor, State]:
        """The predicted embedding of the track after each of `previous`, and the next state."""
        outputs, state = self.decoder(previous + self.from_vector(vectors), state)
        return self.theme(vectors) + self.to_track(outputs), state
