"""How the command ends before it has loaded. This imports nothing slow."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

UNEXPECTED = 70
INTERRUPTED = 130


@contextmanager
def loading() -> Iterator[None]:
    """Ctrl-C ends the process at once, since a library may turn the exception into another."""
    interruptible = (
        threading.current_thread() is threading.main_thread()
        and signal.getsignal(signal.SIGINT) is signal.default_int_handler
    )
    if interruptible:
        signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
    gc.disable()  # Modules stay, so tracing their objects is wasted, now and later.
    try:
        yield
    except Exception as error:
        # A broken installation. Python itself would exit with 1, which means "fail".
        sys.excepthook(type(error), error, error.__traceback__)
        raise SystemExit(UNEXPECTED) from error
    finally:
        gc.freeze()
        gc.enable()
        if interruptible:
            signal.signal(signal.SIGINT, signal.default_int_handler)
