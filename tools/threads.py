"""Blocking work that nobody has to wait for."""

import asyncio
import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar, TypeVarTuple

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")


async def in_thread(fn: Callable[[*_Arguments], _Result], *args: *_Arguments) -> _Result:
    """Like `asyncio.to_thread`, but on a daemon thread, so that Ctrl-C never waits for `fn`.

    Cancelling abandons the call: it runs on, and its outcome is dropped.
    """
    future: Future[_Result] = Future()

    def call() -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(fn(*args))
            except StopIteration as error:  # an asyncio future refuses it, and would never finish
                future.set_exception(RuntimeError(error))
            except BaseException as error:
                future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(call,), daemon=True).start()
    return await asyncio.wrap_future(future)
