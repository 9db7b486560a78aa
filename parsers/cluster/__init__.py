"""Work past one process: folders of files for job arrays, and Dask clusters."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from arcwise.errors import UsageError
from arcwise.progress import SILENT, Progress

if TYPE_CHECKING:
    from arcwise.system.threads import Workers


@contextmanager
def open_cluster(name: str | None, n_local: int | None = None, progress: Progress = SILENT) -> Iterator[Workers | None]:
    """The workers of "local", of a scheduler's address, or of a YAML file; None for None. They start on first use."""
    if name is None:
        yield None
        return
    if not all(map(find_spec, ("distributed", "dask_jobqueue", "cryptography"))):
        raise UsageError("--cluster needs Dask; in arcwise's folder, run: pip install '.[cluster]'")
    from arcwise.cluster.dispatch import Cluster
    from arcwise.cluster.launch import launcher

    with Cluster(launcher(name, n_local, progress), is_local=name == "local") as cluster:
        yield cluster
