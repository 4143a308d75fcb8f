"""Exports and imports a model, as a zip of JSON and `.npy` files that holds no playlists.

Libraries number their tracks differently, so the file says what identifies each track. The library
that imports it keeps the tracks that it has too, and makes its own map with the encoder.
"""

import json
import os
import re
import shutil
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checksums
from engine.arrays import indices_in, open_array, open_arrays, save_arrays
from engine.encoders import registry
from engine.errors import BadFileError, PlayscapeError
from engine.features import FeatureKind
from engine.formats import check_zip_method
from engine.library import Library, open_output, source_digests, track_keys
from engine.model import Model, folders
from engine.progress import Progress, Report, ignore_progress
from engine.settings import Settings
from engine.training.pipeline import build

FilePath = str | os.PathLike[str]

EXPORT_REVEALS = (
    "The file holds no playlists, and no words of their names. It does reveal the model's name and"
    " settings, which tracks and artists it learnt, their genres, and which of them go together."
)
MAX_BYTES = 32 << 30
_MAX_FILES = 1000
_MAX_JSON_BYTES = 10 << 20
_MAX_MAGNITUDE = 1e12
"""Sums of squares of larger numbers overflow."""
_MEMBER = re.compile(r"model\.json|identities\.npy|encoder/\w[\w.]*\.(?:npy|json)", re.ASCII)


def export_model(model: Model, file: FilePath) -> None:
    """Saves the encoder, without the words of playlists' names, whose digests can be guessed."""
    library, info, encoder = model.library, model.info, model.folder / "encoder"
    with folders.reading(info.id):
        checksums.verify(encoder, detailed=True)
        arrays = open_arrays(encoder)
    is_public = ~FeatureKind.WORD.among(arrays["keys"])
    identities = track_keys(library)
    known = indices_in(arrays["keys"], FeatureKind.TRACK.keys(identities[:, 1]))
    manifest = {
        "format": folders.FORMAT_VERSION,
        "name": info.name,
        "settings": asdict(info.settings),
        "sources": _sources(library),
    }
    with open_output(file) as stream, zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("model.json", json.dumps(manifest, indent=2))
        with archive.open("identities.npy", "w", force_zip64=True) as member:
            np.save(member, identities[known >= 0])
        for name, array in sorted(arrays.items()):
            has_words = (name == "keys" or name.endswith("table")) and not is_public.all()
            with archive.open(f"encoder/{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array[is_public] if has_words else array)
        for part in sorted(set(encoder.glob("*.json")) - {encoder / checksums.FILE_NAME}):
            archive.write(part, f"encoder/{part.name}")


def import_model(library: Library, file: FilePath, report: Report = ignore_progress) -> Model:
    """Maps the library with an exported encoder. The new model becomes current."""
    report(Progress("Reading the model", 0))
    with folders.scratch(library) as scratch:
        try:
            _unpack(Path(file), scratch)
            manifest = json.loads((scratch / "model.json").read_text("utf-8"))
            if manifest["format"] not in folders.READABLE_FORMATS:
                raise BadFileError(str(file), "it is from another version of Playscape")
            settings = _read_settings(manifest)
            note = _remap_track_ids(
                library, scratch, dict(manifest["sources"]), settings.dimensions
            )
            _check_encodes(library, settings, scratch / "encoder")
        except OSError as error:
            raise BadFileError(str(file), error.strerror or str(error)) from error
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            LookupError,
            TypeError,
            ValueError,
            RuntimeError,
        ) as error:
            raise BadFileError(
                str(file), f"it is damaged, or is not a model ({error!s:.200})"
            ) from error

        def take(_ids: object, _corpus: object, folder: Path, _report: Report) -> list[str]:
            shutil.move(scratch / "encoder", folder)
            return [note]

        return build(library, settings, take, report, imported=True)


def _check_encodes(library: Library, settings: Settings, folder: Path) -> None:
    encoder = registry.encoder_module(settings.encoder).load(folder)
    vectors = encoder.encode(library.corpus(library.ids()[:20]))
    if vectors.dtype != np.float32 or not np.isfinite(vectors).all():
        raise ValueError("it gives no vectors")


def _unpack(file: Path, folder: Path) -> None:
    with zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        too_long = any(
            m.filename.endswith(".json") and m.file_size > _MAX_JSON_BYTES for m in members
        )
        # Vectors hardly compress, so what expands tenfold is no model, and may be a zip bomb.
        max_bytes = min(MAX_BYTES, 10 * file.stat().st_size + _MAX_JSON_BYTES)
        if too_long or len(members) > _MAX_FILES or sum(m.file_size for m in members) > max_bytes:
            raise BadFileError(str(file), "it unpacks to more than a model can hold")
        if not all(_MEMBER.fullmatch(member.filename) for member in members):
            raise BadFileError(str(file), "it holds files that no model has")
        for member in members:
            check_zip_method(str(file), member)
        archive.extractall(folder)


def _read_settings(manifest: dict[str, Any]) -> Settings:
    name = str(manifest["name"])[:100].encode(errors="replace").decode()
    try:
        return Settings.from_stored(manifest["settings"] | {"name": name}).resolved()
    except PlayscapeError as error:
        raise ValueError(error) from error


def _read_arrays(folder: Path, dimensions: int) -> dict[str, NDArray[Any]]:
    """Copies of the arrays. Raises `ValueError` for any that training could not have written."""
    arrays = {file.stem: np.array(open_array(file)) for file in folder.glob("*.npy")}
    keys, table = arrays["keys"], arrays["table"]
    if keys.dtype != np.int64 or keys.ndim != 1 or (keys[1:] <= keys[:-1]).any():
        raise ValueError("its keys are not in order")
    if table.dtype != np.float32 or table.ndim != 2 or not 1 < table.shape[1] <= dimensions:
        raise ValueError("its vectors are not as its settings say")
    for name, array in arrays.items():
        if name.endswith("table") and len(array) != len(keys):
            raise ValueError(f"{name} has not one row for each key")
        # NaN fails this too.
        if (
            array.dtype.kind == "f"
            and not -_MAX_MAGNITUDE < array.min() <= array.max() < _MAX_MAGNITUDE
        ):
            raise ValueError(f"{name} holds numbers that no training gives")
    return arrays


def _remap_track_ids(
    library: Library, folder: Path, sources: dict[str, int], dimensions: int
) -> str:
    """Rewrites the encoder's keys and tables for this library's track ids. Returns a note."""
    theirs, ours = open_array(folder / "identities.npy"), track_keys(library)
    if theirs.dtype != ours.dtype or theirs.shape[1:] != ours.shape[1:]:
        raise ValueError("its tracks' identities are not a table of keys")
    indices = indices_in(ours[:, 0], theirs[:, 0])
    theirs, ours = theirs[indices >= 0], ours[indices[indices >= 0]]
    # A bare id's key holds its source's number, which may be another corpus here.
    if any(
        sources.get(number, content) != content for number, content in _sources(library).items()
    ):
        same_artist = (theirs[:, 2] == ours[:, 2]) & (ours[:, 2] != 0)
        theirs, ours = theirs[same_artist], ours[same_artist]

    arrays = _read_arrays(folder / "encoder", dimensions)
    keys = arrays["keys"]
    rows = indices_in(keys, FeatureKind.TRACK.keys(theirs[:, 1]))
    others = np.flatnonzero(~FeatureKind.TRACK.among(keys))
    new_keys, first = np.unique(
        np.append(keys[others], FeatureKind.TRACK.keys(ours[rows >= 0, 1])), return_index=True
    )
    kept = np.append(others, rows[rows >= 0])[first]
    if not (rows >= 0).any():
        raise PlayscapeError("This library has none of the tracks that the model knows")
    tables = {name: array[kept] for name, array in arrays.items() if name.endswith("table")}
    save_arrays(folder / "encoder", keys=new_keys, **tables)
    matched, total = len(np.unique(rows[rows >= 0])), len(keys) - len(others)
    return f"Imported. This library has {matched:,} of its {total:,} tracks."


def _sources(library: Library) -> dict[str, int]:
    return {str(id): digest for id, digest in source_digests(library).items()}
