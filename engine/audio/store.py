"""The cache of analysis results, in `sound/sound.sqlite` in the library's folder.

A sound is keyed by its fingerprint and never deleted, so no recording is analysed twice, even after
it moves or its metadata changes.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from engine.audio.analysis import FileMetadata
from engine.audio.sound import Sound
from engine.audio.tags import TAGS
from engine.errors import PlayscapeError
from engine.library import IN_LIST, json_list, sound_folder, transaction

FORMAT_VERSION = 1
_TABLES = """
CREATE TABLE sound (
    fingerprint TEXT PRIMARY KEY,
    times       BLOB NOT NULL,   -- each blob is little-endian float32
    tags        BLOB NOT NULL,
    outline     BLOB NOT NULL,
    level       REAL NOT NULL,
    tempo       REAL,
    energy      REAL NOT NULL
);
CREATE TABLE file (
    path        TEXT PRIMARY KEY,
    stamp       TEXT,            -- its size and time of change when it was read
    fingerprint TEXT REFERENCES sound,
    labels      TEXT,            -- JSON
    spelling    INTEGER,         -- in the library
    problem     TEXT             -- why it was passed over, in which case all else is null
);
CREATE INDEX file_by_fingerprint ON file (fingerprint);
CREATE TABLE spelt (             -- every spelling that a recording has had
    spelling    INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL REFERENCES sound
);
CREATE INDEX spelt_by_fingerprint ON spelt (fingerprint)
"""
_SOUND = "times, tags, outline, level, tempo, energy"


@dataclass(frozen=True)
class MusicFile:
    path: str
    fingerprint: str
    metadata: FileMetadata
    spelling: int | None = None


def file_stamp(path: str) -> str | None:
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return f"{status.st_size} {status.st_mtime_ns}"


def has_sound_store(library_folder: Path) -> bool:
    return _database_path(library_folder).exists()


@contextmanager
def open_sound_store(library_folder: Path) -> Iterator["SoundStore"]:
    file = _database_path(library_folder)
    file.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(file, timeout=30, isolation_level=None)) as db:
        try:
            _create_schema(db)
        except sqlite3.Error as error:
            raise PlayscapeError(f"Cannot open {file}: {error}") from error
        yield SoundStore(db)


class SoundStore:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def save(self, file: MusicFile, stamp: str | None, sound: Sound | None) -> None:
        """Saves a file and its sound. `sound` is None if that is already stored."""
        with transaction(self._db):
            if sound:
                arrays = (sound.times, sound.tags, sound.contour)
                blobs = (array.astype("<f4").tobytes() for array in arrays)
                self._db.execute(
                    "INSERT OR IGNORE INTO sound VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (file.fingerprint, *blobs, sound.level, sound.tempo, sound.energy),
                )
            self._db.execute(
                """REPLACE INTO file (path, stamp, fingerprint, labels, spelling) VALUES (
                       ?1, ?2, ?3, ?4,
                       (SELECT spelling FROM file WHERE path = ?1 AND fingerprint = ?3)
                   )""",
                (file.path, stamp, file.fingerprint, json.dumps(asdict(file.metadata))),
            )

    def skip(self, path: str, problem: str) -> None:
        self._db.execute("REPLACE INTO file (path, problem) VALUES (?, ?)", (path, problem))

    def problems(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT path, problem FROM file WHERE problem NOTNULL"))

    def forget(self, paths: Iterable[str]) -> None:
        self._db.execute(f"DELETE FROM file WHERE path {IN_LIST}", (json_list(paths),))

    def needing_analysis(self, paths: Iterable[str]) -> list[str]:
        """The paths that are new or have changed, and have not been skipped."""
        # Metadata that was stored without a tempo key is read again.
        query = "SELECT path, stamp FROM file WHERE json_type(labels, '$.tempo') NOTNULL"
        stamps, problems = dict(self._db.execute(query)), self.problems()
        return [p for p in paths if p not in problems and stamps.get(p, "") != file_stamp(p)]

    def link(self, spellings: dict[str, int]) -> None:
        """Sets each path's spelling id in the library, and unlinks all other files."""
        with transaction(self._db):
            self._db.execute("UPDATE file SET spelling = NULL")
            self._db.executemany("UPDATE file SET spelling = ?2 WHERE path = ?1", spellings.items())
            self._db.execute(
                "REPLACE INTO spelt SELECT spelling, fingerprint FROM file WHERE spelling"
            )

    def has_been_linked(self, file: MusicFile) -> bool:
        query = "SELECT 1 FROM spelt WHERE fingerprint = ?"
        return self._db.execute(query, (file.fingerprint,)).fetchone() is not None

    def current_paths(self) -> list[tuple[str, int]]:
        """(path, spelling) pairs: where each past or present spelling's recording is now."""
        query = """SELECT path, spelt.spelling FROM spelt JOIN file USING (fingerprint)
                   WHERE file.spelling ORDER BY file.spelling = spelt.spelling"""
        return self._db.execute(query).fetchall()

    def files(self) -> list[MusicFile]:
        query = "SELECT path, fingerprint, labels, spelling FROM file WHERE problem ISNULL"
        return [
            MusicFile(path, fingerprint, FileMetadata(**json.loads(metadata)), spelling)
            for path, fingerprint, metadata, spelling in self._db.execute(f"{query} ORDER BY path")
        ]

    def fingerprints(self) -> set[str]:
        return {fingerprint for (fingerprint,) in self._db.execute("SELECT fingerprint FROM sound")}

    def sounds(self, spellings: Iterable[int] | None = None) -> Iterator[tuple[int, Sound]]:
        """The spelling and the sound of each linked file, or of those with these spellings."""
        query = f"SELECT spelling, {_SOUND} FROM file JOIN sound USING (fingerprint) WHERE spelling"
        if spellings is None:
            rows = self._db.execute(f"{query} ORDER BY path")
        else:
            rows = self._db.execute(f"{query} {IN_LIST} ORDER BY path", (json_list(spellings),))
        return ((spelling, _sound_from_row(*rest)) for spelling, *rest in rows)

    def sound(self, fingerprint: str) -> Sound:
        query = f"SELECT {_SOUND} FROM sound WHERE fingerprint = ?"
        return _sound_from_row(*self._db.execute(query, (fingerprint,)).fetchone())

    def sample(self, limit: int) -> list[Sound]:
        """Up to `limit` sounds. Fingerprints are hashes, so the first are a uniform sample."""
        rows = self._db.execute(
            f"""SELECT {_SOUND} FROM sound WHERE fingerprint IN (SELECT fingerprint FROM file)
                ORDER BY fingerprint LIMIT ?""",
            (limit,),
        )
        return [_sound_from_row(*row) for row in rows]


def _database_path(library_folder: Path) -> Path:
    return sound_folder(library_folder) / "sound.sqlite"


def _create_schema(db: sqlite3.Connection) -> None:
    def version() -> int:
        return int(db.execute("PRAGMA user_version").fetchone()[0])

    if version() > FORMAT_VERSION:
        raise PlayscapeError("This music was analysed by a newer Playscape. Upgrade to use it.")
    if version() == 0:
        db.execute("PRAGMA journal_mode = WAL")
        with transaction(db):
            for statement in _TABLES.split(";\n") if version() == 0 else ():
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    db.execute("PRAGMA synchronous = NORMAL")


def _sound_from_row(times: bytes, tags: bytes, contour: bytes, *scalars: Any) -> Sound:
    floats = [np.frombuffer(blob, "<f4") for blob in (times, tags, contour)]
    return Sound(floats[0], floats[1].reshape(-1, len(TAGS)), floats[2], *scalars)
