"""Crossing between blocking code and the event loop, without making Ctrl-C wait."""

import asyncio
import contextvars
import signal
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from typing import Any, TypeVar, TypeVarTuple

from pkb.cancelling import stop_requested

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


async def in_thread(fn: Callable[[*_Arguments], _Result], *args: *_Arguments) -> _Result:
    """Like `asyncio.to_thread`, but on a daemon thread, so that Ctrl-C never waits for `fn`.

    Cancelling stops the call at its next `checkpoint`, and its outcome is dropped.
    """
    future: Future[_Result] = Future()
    stop = threading.Event()

    def call() -> None:
        stop_requested.set(stop)
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(fn(*args))
            except StopIteration as error:  # an asyncio future refuses it, and would never finish
                future.set_exception(RuntimeError(error))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(call,), daemon=True).start()
    try:
        return await asyncio.wrap_future(future)
    finally:
        stop.set()


def run_blocking(work: Coroutine[Any, Any, _Result]) -> _Result:
    """Like `asyncio.run`, but on a thread of its own, so that the caller's may have a loop.

    Ctrl-C and SIGTERM cancel the work, and take effect once it has cleaned up: a model's process
    that outlived us would go on spending.
    """
    started: Future[asyncio.Task[Any]] = Future()
    outcome: Future[_Result] = Future()

    async def main() -> None:
        task = asyncio.ensure_future(work)
        started.set_result(task)
        try:
            outcome.set_result(await task)
        except BaseException as error:
            outcome.set_exception(error)

    def terminate(number: int, frame: object) -> None:
        raise SystemExit(128 + number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    ours = on_main_thread and signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
    thread = threading.Thread(target=asyncio.run, args=(main(),), daemon=True)
    thread.start()
    try:
        if ours:
            signal.signal(signal.SIGTERM, terminate)
        while not wait([outcome], timeout=0.1).done:
            pass  # on Windows, Ctrl-C cannot interrupt a wait that has no timeout
        return outcome.result()
    finally:
        if not outcome.done():
            task = started.result()
            task.get_loop().call_soon_threadsafe(task.cancel)
            outcome.exception()
        if ours:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
