"""Emptying one lane of the outbox, in order and at least once."""

import random
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Protocol

from google.protobuf.message import DecodeError

from tracejury.collector._log import log
from tracejury.collector._outlets._outbox import Message, Outbox
from tracejury.store._database import StoreFailedError

TIMEOUT = 30.0

_FIRST_WAIT, _LONGEST_WAIT, _LONGEST_ASKED = 0.25, 30.0, 600.0
# Below the 4 MiB that gRPC servers take by default.
_LARGEST_REQUEST, _SMALLEST_LIMIT = 3 * 2**20, 2**16


@dataclass(frozen=True, slots=True)
class Answer:
    outcome: Literal["taken", "later", "too_large", "refused"]
    reason: str = ""
    wait: float = 0
    """The seconds that the server asked for."""
    rejected: int = 0
    """Of a message that was taken: how many of its items were not."""


class Courier(Protocol):
    def send(self, body: bytes) -> Answer: ...
    def close(self) -> None: ...


Halve = Callable[[Message], tuple[Message, Message]]


class Sender:
    """A lane that has `halve` holds messages that can also be joined end to end."""

    def __init__(
        self,
        outbox: Outbox,
        lane: str,
        connect: Callable[[], Courier],
        fit_to_show: Callable[[str], str],
        halve: Halve | None = None,
    ) -> None:
        self.lane = lane
        self._outbox, self._connect, self._fit_to_show = outbox, connect, fit_to_show
        self._halve = halve
        self._most_bytes = _LARGEST_REQUEST if halve else 0
        self._courier: Courier | None = None
        self._obstacle: str | None = None
        self._last_loss: str | None = None
        self._backoff = _FIRST_WAIT
        self._work, self._closing, self._stopped = (threading.Event() for _ in range(3))
        # A daemon, so that a server that never answers cannot keep the process alive.
        self._thread = threading.Thread(target=self._run, name=f"tracejury-{lane}", daemon=True)
        self._thread.start()

    @property
    def last_error(self) -> str | None:
        """What holds the lane up now, or else why something was last dropped."""
        return self._obstacle or self._last_loss

    def wake(self) -> None:
        self._work.set()

    def hurry(self) -> None:
        """Send what is left, and end at the first failure."""
        self._closing.set()
        self._work.set()

    def stop(self, timeout: float) -> None:
        self._thread.join(timeout)
        self._stopped.set()

    def _run(self) -> None:
        while not self._stopped.is_set():
            self._work.clear()
            is_last_look = self._closing.is_set()
            try:
                if message := self._outbox.take(self.lane, self._most_bytes):
                    self._deliver(message)
                elif is_last_look:
                    break
                else:
                    self._work.wait()
            except StoreFailedError as error:
                self._pause(Answer("later", str(error)), is_last_look)
        if self._courier:
            self._courier.close()

    def _deliver(self, whole: Message) -> None:
        pieces, dropped = deque([whole]), 0
        while pieces:
            if self._stopped.is_set():
                return
            piece, is_last_try = pieces.popleft(), self._closing.is_set()
            fits = piece.items == 1 or len(piece.body) <= self._most_bytes
            answer = self._send(piece) if fits else Answer("too_large")
            if answer.outcome == "too_large" and self._halve and piece.items > 1:
                if fits:
                    self._most_bytes = max(len(piece.body) // 2, _SMALLEST_LIMIT)
                try:
                    pieces.extendleft(reversed(self._halve(piece)))
                except DecodeError as error:  # Nested more deeply than any receiver reads.
                    dropped += self._losses(piece, Answer("refused", str(error)))
            elif answer.outcome != "later":
                dropped += self._losses(piece, answer)
            elif piece is whole:
                self._outbox.put_back(self.lane)
                self._pause(answer, is_last_try)
                return
            else:
                pieces.appendleft(piece)
                self._pause(answer, is_last_try)
        self._settle(dropped)

    def _settle(self, dropped: int) -> None:
        """A full disk must not have the same message sent over and over."""
        while not self._stopped.is_set():
            try:
                self._outbox.settle(self.lane, dropped=dropped)
            except StoreFailedError as error:
                self._pause(Answer("later", str(error)), self._closing.is_set())
            else:
                self._obstacle = None
                return

    def _send(self, message: Message) -> Answer:
        try:
            self._courier = self._courier or self._connect()
            return self._courier.send(message.body)
        except Exception as error:
            # No connection, a bad certificate, a bad proxy: none is the fault of the message.
            return Answer("later", f"{type(error).__name__}: {error}")

    def _losses(self, message: Message, answer: Answer) -> int:
        if self._obstacle:
            log.warning("%s are being sent again", self.lane)
        self._obstacle, self._backoff = None, _FIRST_WAIT
        is_taken = answer.outcome == "taken"
        lost = min(max(answer.rejected, 0), message.items) if is_taken else message.items
        if lost:
            self._last_loss = f"{self.lane} were refused: {self._fit_to_show(answer.reason)}"
            log.warning("dropped %d: %s", lost, self._last_loss)
        return lost

    def _pause(self, answer: Answer, was_last_try: bool) -> None:
        if self._stopped.is_set():
            return
        obstacle = f"{self.lane} are waiting: {self._fit_to_show(answer.reason)}"
        if self._obstacle is None or (obstacle != self._obstacle and self._backoff < _LONGEST_WAIT):
            log.warning("%s", obstacle)
        self._obstacle = obstacle
        wait = max(min(answer.wait, _LONGEST_ASKED), self._backoff * random.uniform(0.5, 1))
        self._backoff = min(2 * self._backoff, _LONGEST_WAIT)
        # Closing cuts our own wait short for one more try, but not a wait that was asked for.
        if was_last_try or (self._closing.wait(wait) and answer.wait):
            self._stopped.set()
