"""Ends the process soon after a signal, wherever its threads are.

Python runs a handler only between the main thread's bytecodes, which a kernel can put off for minutes. So a second
thread hears of each signal too, and cleans up and exits by itself if the main thread has not done so in time.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

SIGNAL_STATUS = 128  # a shell reports a death by signal N as 128 + N
GRACE = 0.3  # seconds for the main thread to unwind, and again for the cleaning up
CLUSTER_GRACE = 20.0  # workers and their batch jobs must be stopped in good order
NUDGE = signal.SIGURG  # does nothing but interrupt a system call

Actions = list[Callable[[], None]]

BEFORE_TERMINATION: Actions = []  # SIGTERM waits for these, and the main thread works on meanwhile
BEFORE_FORCED_EXIT: Actions = []


class _Signalled(SystemExit):
    def __init__(self, number: int) -> None:
        super().__init__(SIGNAL_STATUS + number)
        self.number = number


@contextmanager
def registered(actions: Actions, action: Callable[[], None]) -> Iterator[None]:
    actions.append(action)
    try:
        yield
    finally:
        actions.remove(action)


def handle_signals() -> None:
    # Respects nohup, and the ignored SIGINT of a background job.
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) != signal.SIG_IGN]
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    signal.set_wakeup_fd(writer)
    for number in numbers:
        signal.signal(number, _unwind)
    sys.unraisablehook = _signal_again
    signal.signal(NUDGE, lambda number, frame: None)
    threading.Thread(target=_listen, args=(reader, numbers), daemon=True).start()


def _unwind(number: int, frame: FrameType | None) -> None:
    """Exits by an exception, so that temporary files are removed."""
    if number != signal.SIGTERM or not BEFORE_TERMINATION:
        raise _Signalled(number)


def _signal_again(lost: sys.UnraisableHookArgs) -> None:
    """An exit is lost if the handler happens to run inside a finaliser, such as that of Dask's futures."""
    if isinstance(lost.exc_value, _Signalled):
        threading.Timer(0.01, signal.pthread_kill, (threading.get_ident(), lost.exc_value.number)).start()
    else:
        sys.__unraisablehook__(lost)


def _listen(reader: int, numbers: list[int]) -> None:
    while received := os.read(reader, 1):
        if received[0] in numbers:  # each has a thread, so that Ctrl-C can overtake a SIGTERM
            threading.Thread(target=_force_exit, args=(received[0],), daemon=True).start()


def _force_exit(number: int) -> None:
    try:
        if number == signal.SIGTERM and BEFORE_TERMINATION:
            _run(BEFORE_TERMINATION)
        else:
            time.sleep(GRACE)
            if "distributed" in sys.modules:
                # Among Dask's threads, the main one can begin a read that never ends before it has run the handler.
                signal.pthread_kill(threading.main_thread().ident or 0, NUDGE)
                time.sleep(CLUSTER_GRACE)
    finally:
        cleaner = threading.Thread(target=_run, args=(BEFORE_FORCED_EXIT,), daemon=True)  # a terminal can block
        cleaner.start()
        cleaner.join(GRACE)
        if abandon_outputs := getattr(sys.modules.get("arcwise.system.files"), "abandon_outputs", None):
            abandon_outputs()
        os._exit(SIGNAL_STATUS + number)


def _run(actions: Actions) -> None:
    for action in list(actions):
        action()
