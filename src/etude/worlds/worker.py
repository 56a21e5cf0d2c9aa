"""An object in another process: copies of a slow environment, or a job of a study.

A worker is a fresh interpreter, not a fork and not a `multiprocessing` child, so the user's
script needs no `__main__` guard. It leaves when its input closes or its parent is killed.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from typing import IO, Any

import cloudpickle

from etude.core.errors import EnvError

_START = "import sys; sys.path[:] = sys.argv[1:]; from etude.worlds.worker import serve; serve()"
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


class Worker:
    """The parent's end. Every `send`, and the constructor, is answered by one `receive`.

    The worker enters `make()`, and takes each message as (method, *arguments) of what that gives.
    """

    def __init__(self, make: Callable[[], AbstractContextManager[Any]]) -> None:
        order = cloudpickle.dumps(make)
        self._process = subprocess.Popen(
            [sys.executable, "-c", _START, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **_ONE_THREAD},
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self.send(order)

    def send(self, message: Any) -> None:
        with suppress(BrokenPipeError):  # `receive` reports the death
            _write(self._requests, message)

    def receive(self) -> Any:
        try:
            reply = pickle.load(self._replies)
        except EOFError:
            raise EnvError(
                f"The environment ended its process with exit code {self._process.wait()}. "
                "Pass one instance to run it in this process and see why."
            ) from None
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._requests.close()
        try:
            self._process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._replies.close()


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what the environment prints must not land among the replies
    threading.Thread(target=_leave_with, args=(os.getppid(),), daemon=True).start()
    cleanup = ExitStack()
    try:
        served = cleanup.enter_context(pickle.loads(pickle.load(requests))())
        _write(replies, None)
        while requests.peek(1):
            method, *arguments = pickle.load(requests)
            _write(replies, getattr(served, method)(*arguments))
    except Exception as error:
        with suppress(BrokenPipeError):
            _write(replies, _portable(error))
    finally:
        cleanup.close()


def _leave_with(parent: int) -> None:
    """A busy worker does not see its input close."""
    while os.getppid() == parent:
        time.sleep(0.5)
    time.sleep(1)  # an idle one closes its environments first
    os._exit(1)


def _portable(error: Exception) -> Exception:
    """The error in a form that survives pickling, with its traceback as a note."""
    trace = "".join(traceback.format_exception(error))
    try:
        error = pickle.loads(pickle.dumps(error))
    except Exception:
        error = RuntimeError(f"{type(error).__name__}: {error}")
    error.add_note(f"In a worker process:\n{trace}")
    return error


def _write(pipe: IO[bytes], message: Any) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
