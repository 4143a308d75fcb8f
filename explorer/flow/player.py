"""Plays passages of music. A thread decodes a little ahead, and the sound card's own takes it."""

import queue
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress

import miniaudio
import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from engine.audio.analysis.decoding import Samples
from engine.audio.mixing import RATE, Passage
from engine.errors import PlayscapeError

BACKENDS = [backend for backend in miniaudio.Backend if backend != miniaudio.Backend.NULL]

_BLOCKS_AHEAD = 4


class Player(QObject):
    moved = Signal()
    """It has started, gone on or stopped."""
    failed = Signal(PlayscapeError)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._device: miniaudio.PlaybackDevice | None = None
        self._feed: _Feed | None = None
        self._clock = QTimer(self, interval=200)
        self._clock.timeout.connect(self._follow)

    @property
    def position(self) -> tuple[Passage, float] | None:
        """What is playing, and the second of its file."""
        return self._feed.position if self._feed else None

    def play(self, passages: Sequence[Passage]) -> None:
        self.stop()
        try:
            self._device = miniaudio.PlaybackDevice(
                miniaudio.SampleFormat.FLOAT32, 2, RATE, backends=BACKENDS, app_name="Playscape"
            )
            self._feed = _Feed(passages)
            next(stream := self._feed.stream())
            self._device.start(stream)
        except miniaudio.MiniaudioError as error:
            self.stop()
            raise PlayscapeError("This computer has no sound output that can be opened") from error
        self._clock.start()
        self.moved.emit()

    def stop(self) -> None:
        self._clock.stop()
        if self._device:
            self._device.close()
        if self._feed:
            self._feed.close()
        self._device = self._feed = None
        self.moved.emit()

    def _follow(self) -> None:
        if self._feed and self._device and not self._device.running:
            fault = self._feed.fault
            self.stop()
            if fault:
                self.failed.emit(fault)
        self.moved.emit()


class _Feed:
    def __init__(self, passages: Sequence[Passage]) -> None:
        self.position = passages[0], passages[0].start
        self.fault: PlayscapeError | None = None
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
        """It is sent how many frames are wanted, and never waits: a slow disk gives a gap."""
        waiting = np.empty((0, 2), np.float32)
        wanted = yield b""
        while self._decoder.is_alive() or not self._ready.empty() or len(waiting):
            passage, second = self.position
            while len(waiting) < wanted and not self._ready.empty():
                arrived, block = self._ready.get_nowait()
                waiting = np.concatenate([waiting, block])
                if arrived is not passage:
                    passage, second = arrived, arrived.start
            given, waiting = waiting[:wanted], waiting[wanted:]
            self.position = passage, second + len(given) / RATE
            wanted = yield given.tobytes()

    def _decode(self, passages: Sequence[Passage]) -> None:
        try:
            for passage in passages:
                for block in passage.blocks():
                    self._ready.put((passage, block))
                    if self._closed.is_set():
                        return
        except PlayscapeError as error:
            self.fault = error
