"""The thesis's three sequence autoencoders (section 5.2), with Luong's attention.

A batch always holds playlists of one length, so there is no padding to mask. The table of track
vectors stays outside the network, and serves as the decoder's output layer too.
"""

from abc import ABC, abstractmethod

import torch
from torch import Tensor, nn

from engine.settings import Settings


class Network(nn.Module, ABC):
    unknown: nn.Parameter
    """The embedding of any track that is out of vocabulary."""

    @abstractmethod
    def vectors(self, tracks: Tensor) -> Tensor:
        """From (playlists, length, track width), the (playlists, dimensions) vectors."""

    def embed(self, table: Tensor, tokens: Tensor) -> Tensor:
        vectors = nn.functional.embedding(tokens.clamp(min=0), table)
        return torch.where(tokens[..., None] < 0, self.unknown, vectors)


class Autoencoder(Network):
    def __init__(self, settings: Settings, track_width: int) -> None:
        super().__init__()
        width, layers = settings.dimensions, settings.layers
        cell = nn.LSTM if settings.cell == "lstm" else nn.GRU
        bidirectional_layers = {"nmt": 0, "gnmt": 1, "dbrnn": layers}[settings.encoder]
        self._residual, self._pooling = settings.encoder == "gnmt", settings.pooling
        # Each direction has half of the width, so all three give vectors of one size.
        self.encoder = nn.ModuleList(
            cell(
                width if layer else track_width,
                width // 2 if layer < bidirectional_layers else width,
                batch_first=True, bidirectional=layer < bidirectional_layers,
            )
            for layer in range(layers)
        )  # fmt: skip
        self.decoder = cell(track_width, width, layers, batch_first=True)
        self.unknown, self.opening = (
            nn.Parameter(torch.randn(track_width) * 0.3) for _ in range(2)
        )
        self.from_vector = nn.Linear(width, track_width)
        self.attention = nn.Linear(width, width, bias=False)
        self.blend, self.to_track = nn.Linear(2 * width, width), nn.Linear(width, track_width)
        for name, weights in self.named_parameters():
            # A high forget-gate bias lets a state last a whole playlist.
            if "bias_hh" in name:
                nn.init.constant_(weights.chunk(4 if cell is nn.LSTM else 3)[1], 2.0)

    def encode(self, tracks: Tensor) -> tuple[Tensor, Tensor]:
        """From (playlists, length, track width): the output at each track, and the vectors."""
        outputs = tracks
        for depth, layer in enumerate(self.encoder):
            inputs, (outputs, state) = outputs, layer(outputs)
            final = torch.cat(tuple(state[0] if isinstance(state, tuple) else state), dim=1)
            if self._residual and depth:
                outputs = outputs + inputs
                final = outputs[:, -1]
        return outputs, final if self._pooling == "final" else outputs.mean(dim=1)

    def vectors(self, tracks: Tensor) -> Tensor:
        return self.encode(tracks)[1]

    def forward(self, tracks: Tensor, *, drop_context: bool) -> Tensor:
        """Predicts each track's embedding from the tracks before it (teacher forcing).

        With `drop_context`, the playlist's vector stands in for attention (attention dropout).
        """
        outputs, vectors = self.encode(tracks)
        previous = torch.cat([self.opening.expand(len(tracks), 1, -1), tracks[:, :-1]], dim=1)
        states = self.decoder(previous + self.from_vector(vectors)[:, None])[0]
        if drop_context:
            context = vectors[:, None].expand_as(states)
        else:
            context = (self.attention(states) @ outputs.transpose(1, 2)).softmax(dim=2) @ outputs
        return self.to_track(torch.tanh(self.blend(torch.cat([context, states], dim=2))))
