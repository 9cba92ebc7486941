"""Work that goes on in threads, and whose results are taken in one at a time."""

import threading
from collections.abc import Callable
from queue import SimpleQueue
from typing import Any

from ww_spec.live import processes


class Jobs:
    def __init__(self) -> None:
        self._ended: SimpleQueue[tuple[Callable[[Any], object], Any]] = SimpleQueue()
        self.active = 0
        processes.allow_more()

    def spawn(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        def job() -> None:
            try:
                self._ended.put((then, work()))
            except BaseException as error:
                self._ended.put((_raise, error))

        self.active += 1
        threading.Thread(target=job, daemon=True).start()

    def wait(self) -> None:
        then, result = self._ended.get()
        self.active -= 1
        then(result)

    def close(self) -> None:
        processes.end_all()


def _raise(error: BaseException) -> None:
    raise error
