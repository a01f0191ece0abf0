"""Runs tasks in worker processes that may crash or hang."""

import contextlib
import multiprocessing
import os
import signal
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any

# Has a "status". With a true "fatal", the worker that gave it is replaced.
Result = dict[str, Any]


@dataclass(frozen=True)
class Task:
    labels: dict[str, str]  # Copied into the result.
    work: Callable[..., Result]
    arguments: tuple[Any, ...] = ()


def failure(error: Exception) -> Result:
    trace = "".join(traceback.format_exception(error))
    return {"status": "error", "detail": f"{type(error).__name__}: {error}", "trace": trace}


def _serve(connection: Connection) -> None:
    os.setpgid(0, 0)  # So that the compilers it starts end with it.
    with contextlib.suppress(EOFError):
        while True:
            task = connection.recv()
            try:
                result = task.work(*task.arguments)
            except Exception as error:  # Whatever one task does, the others still run.
                result = failure(error)
            connection.send(result)


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(theirs,))
        self.process.start()
        theirs.close()

    def end(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            if self.process.pid:
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.join(10)

    def result(self, is_late: bool) -> Result | None:
        if not self.connection.poll():
            return {"status": "timed out", "fatal": True} if is_late else None
        try:
            return dict(self.connection.recv())
        except (EOFError, OSError):
            self.process.join(1)
            return {"status": "crashed", "detail": f"exit code {self.process.exitcode}", "fatal": True}


def run_tasks(tasks: Sequence[Task], workers: int, limit: float, deadline: float) -> Iterator[Result]:
    """Yields one result a task, as they come. `limit` is in seconds, and `deadline` a `time.monotonic()`."""
    waiting = deque(tasks)
    idle: list[_Worker] = []
    busy: dict[_Worker, tuple[Task, float]] = {}
    try:
        while (waiting or busy) and time.monotonic() < deadline:
            while waiting and len(busy) < workers:
                worker = idle.pop() if idle else _Worker()
                busy[worker] = waiting.popleft(), time.monotonic()
                with contextlib.suppress(OSError):  # A dead worker is found below.
                    worker.connection.send(busy[worker][0])
            wait([worker.connection for worker in busy], timeout=0.2)
            for worker, (task, began) in list(busy.items()):
                seconds = time.monotonic() - began
                if (result := worker.result(seconds > limit)) is None:
                    continue
                del busy[worker]
                if result.pop("fatal", False):
                    worker.end()
                else:
                    idle.append(worker)
                yield task.labels | result | {"seconds": round(seconds, 1)}
        for task in (*(task for task, _ in busy.values()), *waiting):
            yield task.labels | {"status": "not run"}
    finally:
        for worker in (*idle, *busy):
            worker.end()
