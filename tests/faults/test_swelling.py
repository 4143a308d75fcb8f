"""Small files that would fill the memory are refused under a cap on it."""

import gzip
import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet
import pytest

import engine

CAP = "--data=2500000000"
ROWS = b"artist,title\n" + b"a,b\n" * 16_000_000
LAUGHS = '<!DOCTYPE p [<!ENTITY a0 "ha">{}]><playlist>&a12;</playlist>'.format(
    "".join(f'<!ENTITY a{n + 1} "{f"&a{n};" * 10}">' for n in range(12))
)


LONG = "x" * 90_000
COPIED = f'<!DOCTYPE p [<!ATTLIST a b CDATA "{LONG}">]><playlist>{"<a/>" * 90_000}</playlist>'
SPACED = f'<playlist xmlns="{LONG}">{"".join(f"<a{n}/>" for n in range(90_000))}</playlist>'
POINTED = (
    f'<DJ_PLAYLISTS><COLLECTION><TRACK TrackID="1" Name="{LONG}"/></COLLECTION><NODE Type="1">'
    + '<TRACK Key="1"/>' * 90_000
    + "</NODE></DJ_PLAYLISTS>"
)


def repeated(text, times):
    return pa.DictionaryArray.from_arrays(np.zeros(times, np.int32), [text])


def parquet(columns, **options):
    options |= {"store_schema": False, "compression": "zstd"}
    pyarrow.parquet.write_table(pa.table(columns), packed := io.BytesIO(), **options)
    return packed.getvalue()


def shared_prefixes():
    titles = pa.chunked_array([[LONG] * 100] * 100)
    return parquet({"title": titles}, use_dictionary=False, column_encoding="DELTA_BYTE_ARRAY")


def one_long_list():
    artists = pa.ListArray.from_arrays([0, 100_000], repeated(LONG, 100_000))
    return parquet({"title": ["a"], "artist": artists})


def zipped(members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zipped({"a.csv": ROWS}), "200 times its size"),
        (lambda: gzip.compress(ROWS), "200 times its size"),
        (lambda: zipped({"a.csv.gz": gzip.compress(ROWS) * 500}), "200 times its size"),
        (lambda: LAUGHS.encode("utf-16"), "declares XML entities"),
        (lambda: b'{"playlist":' * 1_000_000, "nested too deeply"),
        (lambda: b"<playlist>" + b"<a>" * 300_000, "not valid XML"),
        (COPIED.encode, "default attributes"),
        (SPACED.encode, "a very long namespace"),
        (POINTED.encode, "200 times its size"),
        (lambda: zipped({"a.txt": "A - B"}, zipfile.ZIP_BZIP2), "other than Deflate"),
        (lambda: parquet({"title": repeated(LONG, 100_000)}), "200 times its size"),
        (lambda: parquet({"title": pa.nulls(2 * 10**7)}, row_group_size=10**8), "200 times its"),
        (shared_prefixes, "200 times its size"),
        (one_long_list, "200 times its size"),
    ],
    ids=[
        "zip",
        "gzip",
        "gzip in zip",
        "entities",
        "deep JSON",
        "deep XML",
        "attributes",
        "namespace",
        "collection",
        "bzip2",
        "dictionary",
        "row group",
        "prefixes",
        "list",
    ],
)
def test_a_playlist_file(finish, tmp_path, make, cause):
    (tmp_path / "file").write_bytes(make())
    result = finish("import", tmp_path / "file", limit=CAP)
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr


def test_a_zip_that_swells_does_not_stop_its_folder(library, tmp_path):
    (folder := tmp_path / "inner").mkdir()
    (folder / "a.zip").write_bytes(zipped({"a.csv": ROWS}))
    (folder / "b.zip").write_bytes(zipped({"é.txt": "A - B"}).replace("é".encode(), b"\xff\xff"))
    (folder / "c.txt").write_text("C - D")
    imported = engine.import_files(library, folder)
    swollen, damaged = imported.failed
    assert imported.playlists == 1
    assert "a.zip: it unpacks to more" in swollen
    assert "b.zip: the zip is damaged" in damaged


def test_a_model_with_false_sizes(finish, precious, tmp_path):
    with engine.Library(precious) as library:
        engine.export_model(engine.open_model(library), tmp_path / "true.zip")
    header = {"descr": "<f4", "fortran_order": False, "shape": (10**10, 128)}
    np.lib.format.write_array_header_1_0(table := io.BytesIO(), header)
    with zipfile.ZipFile(tmp_path / "true.zip") as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    (tmp_path / "false.zip").write_bytes(zipped(members | {"encoder/table.npy": table.getvalue()}))
    assert "is damaged" in finish("models", "--import", tmp_path / "false.zip", limit=CAP).stderr


def test_a_zip_s_entries_never_leave_it(library, tmp_path):
    (folder := tmp_path / "inner").mkdir()
    (folder / "a.zip").write_bytes(zipped({"../out.txt": "A - B", f"{tmp_path}/abs.txt": "C - D"}))
    assert engine.import_files(library, folder / "a.zip").playlists == 2
    assert not list(tmp_path.rglob("*.txt"))
    with pytest.raises(engine.PlayscapeError, match="files that no model has"):
        engine.import_model(library, folder / "a.zip")
