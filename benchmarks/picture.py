"""Saves a labelled picture of a trained library's map, beside DataMapPlot doing the same.

DataMapPlot is handed Playscape's places and broad regions, since it finds none itself.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import datamapplot
import matplotlib
import numpy as np

import engine
from benchmarks.timing import timed
from explorer.map.picture import save_whole_map
from explorer.theme import THEMES

if __name__ == "__main__":
    matplotlib.use("agg")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library")
    atlas = engine.open_atlas(engine.Library(parser.parse_args().library))
    names = np.array([region.name for region in atlas.sheet.regions])[atlas.sheet.region_of_each()]

    def ours(file: Path) -> None:
        save_whole_map(atlas, file, THEMES["dark"], "region", 2400)

    def peer(file: Path) -> None:
        figure, _ = datamapplot.create_plot(
            np.array(atlas.sheet.xy), names, figsize=(8, 8), dpi=300, darkmode=True,
            font_family="DejaVu Sans", use_system_fonts=True,
        )  # fmt: skip
        figure.savefig(file)

    with tempfile.TemporaryDirectory() as folder:
        for name, save in (("Playscape", ours), ("DataMapPlot", peer)):
            save(Path(folder, "warm-up.png"))
            print(f"{name}: {timed(partial(save, Path(folder, 'map.png')))[0]:.1f} s", flush=True)
