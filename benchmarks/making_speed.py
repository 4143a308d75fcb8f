"""How long each tool that makes a playlist takes on a library that has a model."""

import argparse
from collections.abc import Callable
from dataclasses import replace

import numpy as np

import engine
from benchmarks.timing import print_latency
from engine.analysis.trajectory import map_position
from engine.atlas.tracks import TrackArrays
from engine.compose.blending import blend
from engine.compose.bridging import bridge, follow
from engine.compose.draft import Draft
from engine.compose.extending import extend
from engine.compose.generating import generate, generator_of
from engine.compose.making import Voters, make
from engine.compose.ordering import order
from engine.compose.tidying import tidy
from engine.compose.wishes import DEFAULT_WISHES

_ASKED = 41


def measure(library: engine.Library) -> None:
    atlas, random = engine.open_atlas(library), np.random.default_rng(0)
    rows = random.choice(np.flatnonzero(atlas.traits.length >= 10), _ASKED + 3, replace=False)
    playlists, spots = library.playlists(atlas.ids[rows]), atlas.sheet.xy[rows]
    tracks = [library.tracks(playlist) for playlist in playlists]
    pooled = [track for each in tracks for track in each]
    drafts = [Draft("").with_tracks(each).with_more(atlas, 10) for each in tracks]
    regions, owned = len(atlas.sheet.regions), replace(DEFAULT_WISHES, owned=True)
    tools: dict[str, Callable[[int], object]] = {
        "Extend a playlist": lambda n: extend(atlas, playlists[n]),
        "Extend, 500 plain": lambda n: extend(atlas, playlists[n], 500, plain=True),
        "Extend three tracks": lambda n: extend(atlas, tracks[n][:3]),
        "Extend a title": lambda n: extend(atlas, playlists[n].label),
        "Extend, only music I own": lambda n: extend(atlas, playlists[n], wishes=owned),
        "Reject a suggestion": lambda n: drafts[n].rejecting(atlas, [len(drafts[n].rows) - 1]),
        "Place the draft's dot": lambda n: map_position(atlas, TrackArrays.of(tracks[n])),
        "Bridge": lambda n: bridge(atlas, playlists[n], playlists[n + 1]),
        "Follow three waypoints": lambda n: follow(atlas, spots[n : n + 3]),
        "Blend three": lambda n: blend(atlas, playlists[n : n + 3]),
        "Make from a region": lambda n: make(atlas, atlas.sheet.members(n % regions)),
        "Make from a query": lambda n: make(
            atlas, Voters.answering(atlas, f"like:{playlists[n].id}")
        ),
        "Make from a spot": lambda n: make(atlas, Voters.around(atlas, *spots[n].tolist())),
        "Order 100 tracks": lambda n: order(atlas, pooled[10 * n :][:100]),
        "Order 500 tracks": lambda n: order(atlas, pooled[10 * n :][:500]),
        "Tidy": lambda n: tidy(atlas, tracks[n], playlists[n]),
    }
    if generator_of(atlas):
        tools["Generate"] = lambda n: generate(atlas, playlists[n])
    print(f"{len(atlas.ids):,} playlists")
    for name, tool in tools.items():
        try:
            print_latency(name, tool, range(_ASKED))
        except engine.PlayscapeError as error:
            print(f"{name:44}refused: {error}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="its folder")
    with engine.Library(parser.parse_args().library) as opened:
        measure(opened)
