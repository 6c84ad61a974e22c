"""Where batches are played: this machine's cores or a Dask cluster, each as a `concurrent.futures` executor."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from tourney.errors import InputError, TourneyError

CONNECT_SECONDS = 10
_ONE_THREAD = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_busy = threading.Event()  # in a worker: a job is under way


@dataclass(frozen=True)
class Pool:
    """Workers that take jobs. It knows nothing of what they do."""

    executor: Executor
    size: Callable[[], int]
    """How many jobs it can work on now. A cluster's workers come and go."""


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def local_pool(workers: int) -> Iterator[Pool]:
    """The workers end with the block, or with this process, however that ends."""
    context = multiprocessing.get_context("spawn")  # a fork would copy locks that other threads hold
    parent_pipe, parent_end = context.Pipe(duplex=False)
    executor = _Processes(workers, context, initializer=_start_worker, initargs=(parent_pipe,))
    try:
        yield Pool(executor, lambda: workers)
    finally:
        parent_end.close()
        executor.shutdown(cancel_futures=True)
        parent_pipe.close()


@contextmanager
def dask_pool(address: str) -> Iterator[Pool]:
    try:
        import distributed
    except ImportError:
        raise InputError(
            "--scheduler needs Dask. In your clone of tourney, run: pip install '.[dask]'"
        ) from None
    connect: Any = distributed.Client  # it has few annotations
    try:
        client = connect(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--scheduler {address}: {error}. Give the address that `dask scheduler` prints."
        ) from error

    def size() -> int:
        try:
            if client.status == "running":
                return sum(client.nthreads().values())
        except OSError:
            pass
        raise TourneyError(f"The scheduler at {address} has gone. Start it again.")

    with client:  # closing it cancels what is left
        yield Pool(client.get_executor(pure=False), size)


class _Processes(ProcessPoolExecutor):
    def submit(self, job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        with _inherited():  # any call may start a worker
            return super().submit(_work, job, *arguments, **keywords)


@contextmanager
def _inherited() -> Iterator[None]:
    """What a worker needs before its imports: one BLAS thread, and Ctrl-C blocked."""
    before = {name: os.environ[name] for name in _ONE_THREAD if name in os.environ}
    os.environ.update(dict.fromkeys(_ONE_THREAD, "1"))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
    try:
        yield
    finally:
        for name in _ONE_THREAD:
            del os.environ[name]
        os.environ.update(before)
        if mask is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker(parent_pipe: Connection) -> None:
    def exit_when_pipe_closes() -> None:
        try:
            parent_pipe.poll(None)
            _busy.wait(1)  # a result cut off half sent would leave the pool waiting for the rest
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.stdout = sys.stderr  # what the user's code prints is no part of the result
    threading.Thread(target=exit_when_pipe_closes, daemon=True).start()


def _work(job: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    _busy.set()
    try:
        return job(*arguments, **keywords)
    finally:
        _busy.clear()
