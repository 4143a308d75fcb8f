"""Reads music files with PyAV: their labels, their sound, and what identifies that sound."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from engine.audio.analysis.file_tags import Labels
from engine.errors import PlayscapeError

SUFFIXES = (".mp3", ".flac", ".m4a", ".ogg", ".oga", ".opus", ".wav")
MAX_HOURS = 6

# FFmpeg goes by content, and some of its formats are lists of other files or of addresses.
_FORMATS = {"format_whitelist": "mp3,flac,mov,ogg,wav,w64,aac,aiff,matroska"}
# Without it, FFmpeg leaves out an M4A file's tempo.
_ALL_TAGS = {"export_all": "1"}
_BLOCK = 1 << 16
_MAX_DAMAGE = 0.1
"""The share of packets that may fail to decode."""

Samples = NDArray[np.float32]
"""(frames, channels)"""


class UnusableError(PlayscapeError):
    """A file that is passed over. The message says why, and does not name it."""


def read_labels(path: Path) -> Labels:
    with _opened(path) as file:
        return Labels.of(file.metadata | file.streams.audio[0].metadata)


def fingerprint(path: Path) -> str:
    """A digest of the encoded sound alone, which moving or retagging leaves as it is."""
    digest = hashlib.sha256()
    with _opened(path) as file:
        for packet in _packets(file):
            digest.update(packet)
    return digest.hexdigest()[:32]


def decode(path: Path, rate: int, layout: str = "mono", start: float = 0) -> Iterator[Samples]:
    """Blocks of a second or two, so that a file of any length takes little memory."""
    with _opened(path) as file:
        frames = _frames(file, start)
        # Files that were joined end to end can change their format on the way.
        for _, alike in groupby(frames, lambda f: (f.sample_rate, f.layout.name, f.format.name)):
            resampler = av.AudioResampler("flt", layout, rate)
            for block in _in_blocks(alike):
                for done in resampler.resample(block):
                    samples = done.to_ndarray().reshape(done.samples, -1)
                    yield np.nan_to_num(samples.astype(np.float32)).clip(-8, 8)


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    try:
        options = _FORMATS | _ALL_TAGS
        with av.open(f"file:{path}", container_options=options, metadata_errors="replace") as file:
            if not file.streams.audio:
                raise UnusableError("it holds no sound")
            if (file.duration or 0) > MAX_HOURS * 3600 * av.time_base:
                raise UnusableError(f"it is longer than {MAX_HOURS} hours")
            yield file
    except (FileNotFoundError, PermissionError) as error:
        raise UnusableError(f"it cannot be opened ({error.strerror})") from error
    except (av.FFmpegError, ValueError) as error:
        raise UnusableError("it is damaged, or is not music") from error


def _packets(file: InputContainer) -> Iterator["av.Packet[av.AudioStream]"]:
    """Players forgive rubbish at the end of a file, and so does this."""
    stream, reached = file.streams.audio[0], 0
    try:
        for packet in file.demux(stream):
            reached = packet.pts or reached
            yield packet
    except av.InvalidDataError:
        if not stream.duration or reached < (1 - _MAX_DAMAGE) * stream.duration:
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
            # A seek lands before its mark.
            if not start or frame.time is None or frame.time >= start:
                start = 0
                yield frame
    if damaged > 1 + _MAX_DAMAGE * packets:
        raise UnusableError("it is damaged")


def _in_blocks(frames: Iterator[av.AudioFrame]) -> Iterator[av.AudioFrame | None]:
    """Ends with the None that empties a resampler."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts = None
        queue.write(frame)
        if queue.samples >= _BLOCK:
            yield queue.read()
    if queue.samples:
        yield queue.read()
    yield None
