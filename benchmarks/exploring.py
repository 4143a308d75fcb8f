"""How quickly the real window selects, recolours, answers and compares, on a trained library.

Each time runs until the window has been drawn again. Needs a display of 2400×1200 or more.
"""

import argparse
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

import engine
from benchmarks.timing import print_latency, timed
from benchmarks.window import opened_window, until_shown
from engine.arrays import Ids
from engine.query.parser import Term
from explorer.state.selection import Selection
from explorer.window import MainWindow
from explorer.wording.common import COLOURINGS


def lassos(window: MainWindow) -> None:
    canvas, view = window.map.viewport(), window.map.view
    turns = np.linspace(0, 2 * np.pi, 200)
    circle = np.stack([np.cos(turns), np.sin(turns)], axis=1)
    window.map.use_tool("lasso")

    def drawn(radius: float) -> Callable[[], None]:
        """Draws all but the release, which is what gets timed."""
        points = [QPointF(*at).toPoint() for at in view.to_pixels(circle * radius).tolist()]
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=points[0])
        for point in points:
            QTest.mouseMove(canvas, point)
        QTest.qWait(150)
        return lambda: QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=points[-1])

    radii = np.linspace(0.3, 1.1, 15).tolist()
    print_latency(
        "Lasso, up to every point", until_shown(lambda release: release()), map(drawn, radii)
    )
    window.map.use_tool("move")
    window.selection_state.select(None)


def colours(window: MainWindow) -> None:
    window.selection_state.choose(1)
    for kind in reversed(COLOURINGS):
        print_latency(
            f"Recolour by {kind}", until_shown(window.state.colour_state.colour_by), [kind] * 8
        )
    window.selection_state.choose(None)


def queries(window: MainWindow, ids: list[int]) -> None:
    atlas = window.session.atlas
    assert atlas
    library, genres = atlas.library, atlas.genres[:-1] * 3
    tracks = [library.tracks(id)[0] for id in ids]
    kinds = {
        "a whole name": [playlist.label for playlist in library.playlists(ids)],
        "an artist": [track.artist or "none" for track in tracks],
        "a track": [str(Term("track", track.label)) for track in tracks],
        "like:A -like:B": [f"like:{a} -like:{b}" for a, b in zip(ids, ids[::-1], strict=True)],
        "likeness with a wide filter": [f"like:{id} length:>10" for id in ids],
        "the thesis's example": [
            f'like:{id} length:~50 genre:"{genres[n]}" genre:"{genres[n + 1]}" tempo:rising'
            for n, id in enumerate(ids)
        ],
    }

    def lit(text: str) -> None:
        window.search.setText(text)
        window.map.update_highlight()

    for kind, texts in kinds.items():
        print_latency(f"Query and lit map: {kind}", until_shown(lit), texts)
    print_latency("The thesis's example, from Python", lambda text: engine.ask(atlas, text), texts)
    window.search.clear()


def comparisons(window: MainWindow, ids: list[int]) -> None:
    atlas, comparison_state = window.session.atlas, window.state.comparison_state
    assert atlas

    def compare(sides: Any) -> None:
        comparison_state.sides.clear()
        for side in sides:
            window.selection_state.select(Selection(side))
            comparison_state.add_current()

    def compare_pair(id: int) -> None:
        comparison_state.sides.clear()
        comparison_state.add_each(np.array([id, ids[0] + 1]))

    regions = [
        atlas.sheet.members(n) for n, region in enumerate(atlas.sheet.regions) if region.level == 0
    ]

    def summarise(ids: Ids) -> None:
        window.selection_state.select(Selection(ids))
        window.details.summary.fill()

    print_latency("Select a broad region, with its summary", until_shown(summarise), regions)
    print_latency("Compare two playlists", until_shown(compare_pair), ids)
    print_latency("Select and compare two broad regions", until_shown(compare), pairwise(regions))
    seconds, groups = timed(lambda: engine.near_duplicates(atlas.model))
    print(f"Near-duplicates, from Python: {len(groups):,} groups in {seconds:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", type=Path)
    with opened_window(parser.parse_args().library) as window:
        QTest.qWait(3000)
        some = np.random.default_rng(2).choice(window.session.library.ids(), 20).tolist()
        lassos(window)
        colours(window)
        queries(window, some)
        comparisons(window, some)
