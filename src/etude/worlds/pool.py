"""Call functions in worker processes, each held to its own cores."""

import os
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from queue import SimpleQueue
from typing import Any

import cloudpickle

from etude.core.machine import cores
from etude.worlds.worker import Worker


class Pool(Executor):
    """Workers are kept between calls, with what they have compiled. One that dies is replaced."""

    def __init__(self, most: int) -> None:
        count = max(1, min(most, cores()))
        self._threads = ThreadPoolExecutor(count)
        self._workers: dict[int, Worker] = {}
        self._idle: SimpleQueue[int] = SimpleQueue()
        self._count, self._is_open = count, True
        for place in range(count):
            self._idle.put(place)

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        return self._threads.submit(self._call, cloudpickle.dumps(partial(fn, *args, **kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Whatever is still running is killed."""
        self._is_open = False
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in list(self._workers.values()):
            worker.kill()
        self._threads.shutdown()
        for worker in self._workers.values():
            worker.close()

    def _call(self, work: bytes) -> Any:
        place = self._idle.get()
        try:
            if place not in self._workers:
                self._workers[place] = Worker(partial(_pinned, place, self._count))
                self._workers[place].receive()
            if self._is_open:
                self._workers[place].send(("call", work))
                return self._workers[place].receive()
        except Exception:
            if self._is_open:
                self._workers.pop(place).close()
            raise
        finally:
            self._idle.put(place)


class _Caller:
    def call(self, work: bytes) -> Any:
        return cloudpickle.loads(work)()


@contextmanager
def _pinned(place: int, count: int) -> Iterator[_Caller]:
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[place::count])
    yield _Caller()
