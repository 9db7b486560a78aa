"""An ordered map over Dask workers."""

import pickle
import tempfile
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import xxhash
from distributed import KilledWorker

from arcwise.cluster.parcels import Parcel
from arcwise.cluster.worker import SharedFunction, run_task
from arcwise.errors import ArcwiseError
from arcwise.system.threads import Pause

TASKS_PER_THREAD = 3  # in hand: one running, one on its way there, one on its way back
LOCAL_GROWTH = 4  # of tasks in a long run, which saves scheduling; remote ones would fill the scheduler's memory
RECOUNT_SECONDS = 2.0  # workers come and go


class Cluster(ExitStack):
    """`Workers`, for one map at a time. A task holds its input, so the scheduler can redo what a lost worker had."""

    def __init__(self, connect: Callable[[ExitStack], Any], *, is_local: bool = False) -> None:
        super().__init__()
        self._folder = Path(self.enter_context(tempfile.TemporaryDirectory())) if is_local else None
        self._connect = connect
        self._plugin: str | None = None
        self._n_threads, self._counted_at = 1, -RECOUNT_SECONDS

    @cached_property
    def client(self) -> Any:
        client = self._connect(self)
        self.callback(self._withdraw)
        return client

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item | Pause], *, per_task: int = 1
    ) -> Iterator[Result]:
        self._share(function)
        pending: deque[tuple[Parcel, Any]] = deque()
        largest = per_task * LOCAL_GROWTH if self._folder and per_task > 1 else per_task
        try:
            for task in _tasks(items, per_task, largest):
                if isinstance(task, list):
                    parcel = Parcel.wrap(pickle.dumps(task), self._folder)
                    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a "large graph"
                        pending.append((parcel, self.client.submit(run_task, self._plugin, parcel, pure=False)))
                while pending and (not isinstance(task, list) or len(pending) >= self._capacity()):
                    yield from _results(*pending.popleft())
                if isinstance(task, Exception):
                    raise task
        finally:
            for _, future in pending:
                future.release()

    def _share(self, function: object) -> None:
        packed = pickle.dumps(function)
        name = f"arcwise-{self.client.id}-{xxhash.xxh3_128_hexdigest(packed)}"
        if name != self._plugin:
            self._withdraw()
            try:
                self.client.register_plugin(SharedFunction(packed), name=name)
            except ImportError as error:
                raise ArcwiseError(
                    f"the cluster lacks a package ({error}); in arcwise's folder there, run: pip install '.[cluster]'"
                ) from None
            self._plugin = name

    def _withdraw(self) -> None:
        """Frees the model on workers that outlive this run."""
        if self._plugin and self.client.status == "running":
            with suppress(OSError, KeyError, ValueError):  # the scheduler or a worker is gone, or has just come
                self.client.unregister_worker_plugin(self._plugin)
        self._plugin = None

    def _capacity(self) -> int:
        if time.monotonic() > self._counted_at + RECOUNT_SECONDS:
            self._n_threads, self._counted_at = max(1, sum(self.client.nthreads().values())), time.monotonic()
        return TASKS_PER_THREAD * self._n_threads


def _tasks[Item](items: Iterable[Item | Pause], size: int, largest: int) -> Iterator[list[Item] | Pause | Exception]:
    """Groups the items, in ever larger groups. The last value is a pause, or the error that ended them."""
    task: list[Item] = []
    ending: Pause | Exception = Pause.PAUSE
    try:
        for item in items:
            if not isinstance(item, Pause):
                task.append(item)
            if task and (len(task) == size or isinstance(item, Pause)):
                yield task
                task, size = [], min(size + 1, largest)
            if isinstance(item, Pause):
                yield item
    except Exception as error:
        ending = error
    if task:
        yield task
    yield ending


def _results(sent: Parcel, future: Any) -> Iterator[Any]:
    try:
        reply = future.result()
    except KilledWorker:
        raise ArcwiseError("one task ended several workers in turn; give them more memory or time") from None
    except CancelledError:
        raise ArcwiseError("the scheduler went away before the work was done; see its log, and run again") from None
    results, error = pickle.loads(reply.read())
    sent.discard()
    reply.discard()
    yield from results
    if error:
        raise error
