"""Plays passages of music. One thread decodes a little ahead, and the audio thread reads it."""

import queue
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress

import miniaudio
import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from engine.audio import PLAYBACK_RATE, Passage, Samples
from engine.errors import PlayscapeError

BACKENDS = [backend for backend in miniaudio.Backend if backend != miniaudio.Backend.NULL]

_BLOCKS_AHEAD = 4


class Player(QObject):
    moved = Signal()
    """Playback has started, advanced or stopped."""
    failed = Signal(PlayscapeError)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._device: miniaudio.PlaybackDevice | None = None
        self._buffer: _Buffer | None = None
        self._timer = QTimer(self, interval=200)
        self._timer.timeout.connect(self._poll)

    @property
    def position(self) -> tuple[Passage, float] | None:
        """The passage that is playing, and the time in its file, in seconds."""
        return self._buffer.position if self._buffer else None

    def play(self, passages: Sequence[Passage]) -> None:
        self.stop()
        try:
            self._device = miniaudio.PlaybackDevice(
                miniaudio.SampleFormat.FLOAT32,
                2,
                PLAYBACK_RATE,
                backends=BACKENDS,
                app_name="Playscape",
            )
            self._buffer = _Buffer(passages)
            next(stream := self._buffer.stream())
            self._device.start(stream)
        except miniaudio.MiniaudioError as error:
            self.stop()
            raise PlayscapeError("This computer has no sound output that can be opened") from error
        self._timer.start()
        self.moved.emit()

    def stop(self) -> None:
        self._timer.stop()
        if self._device:
            self._device.close()
        if self._buffer:
            self._buffer.close()
        self._device = self._buffer = None
        self.moved.emit()

    def _poll(self) -> None:
        if self._buffer and self._device and not self._device.running:
            error = self._buffer.error
            self.stop()
            if error:
                self.failed.emit(error)
        self.moved.emit()


class _Buffer:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.position = passages[0], passages[0].start
        self.error: PlayscapeError | None = None
        self._ready = queue.Queue[tuple[Passage, Samples]](_BLOCKS_AHEAD)
        self._closed = threading.Event()
        self._decoder = threading.Thread(target=self._decode, args=(passages,), daemon=True)
        self._decoder.start()

    def close(self) -> None:
        self._closed.set()
        with suppress(queue.Empty):
            self._ready.get_nowait()  # Makes room for a block that the decoder is waiting to add.
        self._decoder.join()

    def stream(self) -> Generator[bytes, int, None]:
        """miniaudio sends it the number of frames needed. A slow disk causes a gap, not a wait."""
        pending = np.empty((0, 2), np.float32)
        frames = yield b""
        while self._decoder.is_alive() or not self._ready.empty() or len(pending):
            passage, second = self.position
            while len(pending) < frames and not self._ready.empty():
                arrived, block = self._ready.get_nowait()
                pending = np.concatenate([pending, block])
                if arrived is not passage:
                    passage, second = arrived, arrived.start
            chunk, pending = pending[:frames], pending[frames:]
            self.position = passage, second + len(chunk) / PLAYBACK_RATE
            frames = yield chunk.tobytes()

    def _decode(self, passages: Sequence[Passage]) -> None:
        try:
            for passage in passages:
                for block in passage.blocks():
                    self._ready.put((passage, block))
                    if self._closed.is_set():
                        return
        except PlayscapeError as error:
            self.error = error
