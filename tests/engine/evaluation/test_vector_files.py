import io

import numpy as np
import polars as pl
import pytest

from engine.errors import BadFileError
from engine.evaluation.vector_files import read_vectors

IDS = np.array([1, 2])


def saved(array, save=np.save):
    save(content := io.BytesIO(), array)
    return content.getvalue()


def table(**columns):
    pl.DataFrame(columns).write_parquet(content := io.BytesIO())
    return content.getvalue()


def test_a_table_s_rows_are_found_by_id(tmp_path):
    (file := tmp_path / "v.parquet").write_bytes(table(v0=[3, 2, 1], id=[9, 2, 1], v1=[0.5] * 3))
    assert read_vectors(file, IDS, IDS).tolist() == [[1, 0.5], [2, 0.5]]


@pytest.mark.parametrize(
    ("ending", "content", "cause"),
    [
        ("npy", saved(np.ones((2, 2))).replace(b"}", b"("), "header is damaged"),
        ("npy", saved(np.ones((2, 2)), np.savez), "cannot be read as vectors"),
        ("npy", saved(np.ones((2, 2), "f4,f4")), "no real numbers"),
        ("npy", saved(np.full((2, 2), 1e300)), "not finite"),
        ("parquet", table(id=[1, 2], v0=[[1.0], [2.0]]), "columns v0, v1"),
        ("parquet", table(id=[1, 2], v0=[1.0, None]), "not finite"),
        ("parquet", table(id=[1, 1], v0=[1.0, 2.0]), "one row for each"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_names_its_cause(tmp_path, ending, content, cause):
    (file := tmp_path / f"v.{ending}").write_bytes(content)
    with pytest.raises(BadFileError, match=cause):
        read_vectors(file, IDS, IDS)
