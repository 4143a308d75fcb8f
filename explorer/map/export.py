"""Saves a map as a picture, as coordinates or as vectors."""

import csv
import re
from pathlib import Path

import numpy as np

from engine.errors import PlayscapeError
from engine.model.model import Model
from engine.model.regions import REACH
from explorer.theme import Theme

_PICTURE_SIZE = 1200
_PICTURE_RATIO = 2


def export_map(model: Model, file: Path, theme: Theme) -> None:
    """Rows of the coordinates and of the vectors are both in rising order of id."""
    match file.suffix.lower():
        case ".png":
            _picture(model, file, theme)
        case ".csv":
            _coordinates(model, file)
        case ".npy":
            with file.open("wb") as stream:
                np.save(stream, model.vectors)
        case _:
            raise PlayscapeError(f"{file}: the name must end in .png, .csv or .npy")


def _picture(model: Model, file: Path, theme: Theme) -> None:
    from PIL import Image

    from explorer.map.raster import Cloud, Viewport

    size = _PICTURE_SIZE
    view = Viewport(-REACH, -REACH, size / 2 / REACH, size, size, _PICTURE_RATIO)
    pixels = Cloud(model.xy, model.regions, theme).draw(view)
    picture = Image.frombytes("RGB", pixels.shape[::-1], pixels.astype("<u4").data, "raw", "BGRX")
    picture.save(file, "PNG", compress_level=3)


def _coordinates(model: Model, file: Path) -> None:
    ids, xy = model.ids, model.xy
    with file.open("w", encoding="utf-8", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(["id", "source_id", "name", "x", "y"])
        for start in range(0, len(ids), 50_000):
            rows = slice(start, start + 50_000)
            table.writerows(
                (p.id, _as_text(p.source_id or ""), _as_text(p.name), f"{x:.7f}", f"{y:.7f}")
                for p, (x, y) in zip(
                    model.library.playlists(ids[rows]), xy[rows].tolist(), strict=True
                )
            )


def _as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return f"'{cell}" if re.match(r"[=+@-](?!\d+$)", cell) else cell
