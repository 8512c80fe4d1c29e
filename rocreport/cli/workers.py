"""Worker processes. They are spawned, since Windows has no fork, and none outlives the command."""

import gc
import importlib
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Collection, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.context import SpawnContext, SpawnProcess

from rocreport.build.formats import NEED_SVGS
from rocreport.errors import OutputError


class _Worker(SpawnProcess):
    def start(self) -> None:
        """Starts it with Ctrl+C blocked, which it could not ignore by itself until Python had loaded."""
        if sys.platform == "win32":
            return super().start()
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            return super().start()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class _Context(SpawnContext):
    Process = _Worker


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def worker_pool(size: int) -> Iterator[Executor]:
    others = set(multiprocessing.active_children())
    most_on_windows = 61
    pool = ProcessPoolExecutor(min(size, most_on_windows), _Context(), _start_worker)
    try:
        yield pool
    except BrokenProcessPool as error:
        raise OutputError("A worker process was stopped, perhaps for lack of memory. Try again.") from error
    finally:
        # After a fault in the study there is no reason to wait for a worker that is still loading.
        for worker in set(multiprocessing.active_children()) - others:
            worker.terminate()
        # The pool would wait for ever for the rest of a result that was cut short, while its own end is still open.
        pool._result_queue._writer.close()  # type: ignore[attr-defined]
        pool.shutdown(cancel_futures=True)


@contextmanager
def figure_worker(formats: Collection[str] | None) -> Iterator[Executor | None]:
    """Loads matplotlib on another core while this one reads and analyses. `formats` is None until it is known."""
    if cores() == 1 or (formats is not None and NEED_SVGS.isdisjoint(formats)):
        yield None
        return
    with worker_pool(1) as pool:
        pool.submit(_load_drawing)
        yield pool


def _load_drawing() -> None:
    """And the module that its jobs come from, which the first figure would otherwise wait for."""
    for name in ("rocreport.report.figures.render", "rocreport.build.render"):
        importlib.import_module(name)


def _start_worker() -> None:
    gc.disable()  # as in the command, whose environment it inherits
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command answers Ctrl+C for all
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
