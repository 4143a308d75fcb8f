"""Reads music files with PyAV: their metadata, their samples, and a content hash."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from engine.audio.analysis.metadata import FileMetadata
from engine.errors import PlayscapeError

SUFFIXES = (".mp3", ".flac", ".m4a", ".ogg", ".oga", ".opus", ".wav")
MAX_HOURS = 6

# FFmpeg detects formats by content, and some of them would open other files or URLs.
_FORMATS = {"format_whitelist": "mp3,flac,mov,ogg,wav,w64,aac,aiff,matroska"}
# Without it, FFmpeg leaves out an M4A file's tempo.
_ALL_METADATA = {"export_all": "1"}
_BLOCK_FRAMES = 1 << 16
_MAX_DAMAGED_SHARE = 0.1
"""The share of packets that may fail to decode."""

Samples = NDArray[np.float32]
"""(frames, channels)"""


class UnusableFileError(PlayscapeError):
    """A file that is skipped. The message says why, and does not name it."""


def read_metadata(path: Path) -> FileMetadata:
    with _open(path) as file:
        return FileMetadata.of(file.metadata | file.streams.audio[0].metadata)


def read_seconds(path: Path) -> float:
    """The length that the file states, or 0."""
    with _open(path) as file:
        return (file.duration or 0) / av.time_base


def fingerprint(path: Path) -> str:
    """A SHA-256 prefix of the audio packets alone, which moving or editing metadata keeps."""
    digest = hashlib.sha256()
    with _open(path) as file:
        for packet in _packets(file):
            digest.update(packet)
    return digest.hexdigest()[:32]


def decode(path: Path, rate: int, layout: str = "mono", start: float = 0) -> Iterator[Samples]:
    """Yields resampled blocks of a second or two from `start` seconds on, to bound memory."""
    with _open(path) as file:
        frames = _frames(file, start)
        # Concatenated files can change format mid-stream.
        for _, run in groupby(frames, lambda f: (f.sample_rate, f.layout.name, f.format.name)):
            resampler = av.AudioResampler("flt", layout, rate)
            for block in _rebuffer(run):
                for resampled in resampler.resample(block):
                    samples = resampled.to_ndarray().reshape(resampled.samples, -1)
                    yield np.nan_to_num(samples.astype(np.float32)).clip(-8, 8)


@contextmanager
def _open(path: Path) -> Iterator[InputContainer]:
    try:
        options = _FORMATS | _ALL_METADATA
        with av.open(f"file:{path}", container_options=options, metadata_errors="replace") as file:
            if not file.streams.audio:
                raise UnusableFileError("it holds no sound")
            if (file.duration or 0) > MAX_HOURS * 3600 * av.time_base:
                raise UnusableFileError(f"it is longer than {MAX_HOURS} hours")
            yield file
    except (FileNotFoundError, PermissionError) as error:
        raise UnusableFileError(f"it cannot be opened ({error.strerror})") from error
    except (av.FFmpegError, ValueError) as error:
        raise UnusableFileError("it is damaged, or is not music") from error


def _packets(file: InputContainer) -> Iterator["av.Packet[av.AudioStream]"]:
    """Demuxes the audio. Like players, it tolerates invalid data near the end of a file."""
    stream, last_pts = file.streams.audio[0], 0
    try:
        for packet in file.demux(stream):
            last_pts = packet.pts or last_pts
            yield packet
    except av.InvalidDataError:
        if not stream.duration or last_pts < (1 - _MAX_DAMAGED_SHARE) * stream.duration:
            raise


def _frames(file: InputContainer, start: float) -> Iterator[av.AudioFrame]:
    if start:
        start += (file.start_time or 0) / av.time_base
        file.seek(round(start * av.time_base))
    packets = damaged = 0
    for packet in _packets(file):
        packets += 1
        try:
            frames = packet.decode()
        except av.FFmpegError:
            damaged += 1
            continue
        for frame in frames:
            # A seek lands before the requested time.
            if not start or frame.time is None or frame.time >= start:
                start = 0
                yield frame
    if damaged > 1 + _MAX_DAMAGED_SHARE * packets:
        raise UnusableFileError("it is damaged")


def _rebuffer(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame | None]:
    """Joins frames into blocks, and ends with the None that flushes a resampler."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= _BLOCK_FRAMES:
            yield queue.read()
    if queue.samples:
        yield queue.read()
    yield None
