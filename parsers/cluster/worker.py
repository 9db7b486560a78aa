"""What runs on a Dask worker."""

import pickle
import threading
from collections.abc import Callable
from typing import Any

from distributed import WorkerPlugin, get_worker

import arcwise
from arcwise.cluster.parcels import Parcel
from arcwise.errors import ArcwiseError

_loading = threading.Lock()


class SharedFunction(WorkerPlugin):  # type: ignore[misc]
    """A function with its model. The scheduler gives a plugin once to each worker, late and restarted ones too."""

    def __init__(self, packed: bytes) -> None:
        self._packed = packed
        self._version = arcwise.__version__
        self._function: Callable[[Any], Any] | None = None

    def function(self) -> Callable[[Any], Any]:
        if self._version != arcwise.__version__:
            raise ArcwiseError(f"a worker has arcwise {arcwise.__version__}; install {self._version} there too")
        with _loading:
            if self._function is None:
                self._function, self._packed = pickle.loads(self._packed), b""
            return self._function


def run_task(plugin: str, items: Parcel) -> Parcel:
    """The results up to the first expected failure, and that failure or None."""
    shared = get_worker().plugins[plugin]
    assert isinstance(shared, SharedFunction)
    results = []
    try:
        function = shared.function()
        for item in pickle.loads(items.read()):
            results.append(function(item))
    except ArcwiseError as error:
        return items.reply(pickle.dumps((results, error)))
    return items.reply(pickle.dumps((results, None)))
