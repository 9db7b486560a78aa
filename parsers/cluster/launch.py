"""Starts a Dask cluster, or joins one."""

import logging
import re
import shutil
import signal
import socket
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

import dask
from distributed import Client, Nanny, Scheduler, SpecCluster, Status

from arcwise.cluster.security import local_security, shared_security
from arcwise.errors import ArcwiseError, UsageError
from arcwise.progress import Progress
from arcwise.system import yaml_text
from arcwise.system.threads import usable_cpus

LOOPBACK = "127.0.0.1"  # always spelled out: without a host, Dask looks up its route to a public address
NO_DASHBOARD = {"dashboard": False, "dashboard_address": f"{LOOPBACK}:0"}  # Dask opens this port regardless
QUEUES = {"slurm": "SLURMCluster", "pbs": "PBSCluster", "sge": "SGECluster"}
OWN_KEYS = ("security", "protocol", "n_workers", "asynchronous", "loop")
SETTINGS = {
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.limit": "1h",  # a busy node is no cause for warnings
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,  # each block's memory would be faulted in anew
}


def launcher(name: str, n_local: int | None, progress: Progress) -> Callable[[ExitStack], Any]:
    """Checks `name` now. The function returns a client, and leaves on the stack whatever must be shut down."""
    if name == "local":
        return partial(_sheltered, _start_local, n_local or usable_cpus())
    if name.lower().endswith((".yaml", ".yml")):
        description = _read_description(name)
        return partial(_sheltered, _start_jobs, name, _queue_class(description.pop("kind")), description, progress)
    if re.fullmatch(r"((tcp|tls)://)?([\w.-]+|\[[\da-fA-F:]+\]):\d{1,5}", name):
        return partial(_join, name, progress)
    raise UsageError(f"--cluster takes local, an address such as tls://node1:8786, or FILE.yaml, not {name!r}")


def _sheltered(start: Callable[..., Any], *arguments: Any) -> Any:
    """Runs `start` to its end even after a signal, since Dask cannot close a cluster that is half built.

    A terminal sends Ctrl-C to the workers too. They inherit this thread's mask, and so wait to be closed in order.
    """
    resource_tracker.ensure_running()  # starting it unblocks SIGINT in the thread that does so
    with ThreadPoolExecutor(
        1, initializer=signal.pthread_sigmask, initargs=(signal.SIG_BLOCK, [signal.SIGINT])
    ) as pool:
        return pool.submit(start, *arguments).result()


def _start_local(n_workers: int, stack: ExitStack) -> Any:
    stack.enter_context(dask.config.set(SETTINGS))
    security = local_security()
    shared = {"host": LOOPBACK, "protocol": "tls", "security": security, **NO_DASHBOARD}
    own = {
        "nthreads": 1,
        "memory_limit": 0,
        "silence_logs": logging.CRITICAL,
        "local_directory": stack.enter_context(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)),
    }
    cluster = SpecCluster(
        scheduler={"cls": Scheduler, "options": shared | {"port": 0}},
        workers={number: {"cls": Nanny, "options": shared | own} for number in range(n_workers)},
        security=security,
        silence_logs=logging.CRITICAL,
    )
    return stack.enter_context(Client(stack.enter_context(cluster), set_as_default=False))


def _join(address: str, progress: Progress, stack: ExitStack) -> Any:
    """Certificates and the time limit come from Dask's own configuration."""
    try:
        client = stack.enter_context(Client(address, set_as_default=False))
    except (OSError, RuntimeError, TypeError) as error:  # the last for tls:// without certificates
        raise ArcwiseError(f"cannot join the Dask scheduler at {address} ({error}); check it and its TLS") from None
    if not client.nthreads():
        progress.note(f"waiting for workers to join {address}")
    return client


def _read_description(path: str) -> dict[str, Any]:
    values = yaml_text.load(Path(path).read_bytes(), path)
    if not isinstance(values, dict) or str(values.get("kind")).lower() not in QUEUES:
        raise UsageError(f"{path} must have `kind`, one of {', '.join(QUEUES)}, beside dask-jobqueue's options")
    options = {"jobs": 1} | {str(key).replace("-", "_"): value for key, value in values.items()}
    if type(options["jobs"]) is not int or options["jobs"] < 1:
        raise UsageError(f"{path}: `jobs` is the number of jobs to submit, at least 1")
    if missing := [key for key in ("cores", "memory") if key not in options]:
        raise UsageError(f"{path}: give each job's {' and '.join(missing)}, as in `cores: 8` and `memory: 8GB`")
    scheduler = options.setdefault("scheduler_options", {})
    if not isinstance(scheduler, dict):
        raise UsageError(f"{path}: `scheduler_options` takes keys and values")
    if taken := [key for key in OWN_KEYS if key in options or key in scheduler]:
        raise UsageError(f"{path}: remove `{taken[0]}`; arcwise sets up TLS itself, and `jobs` gives the size")
    return options


def _queue_class(kind: str) -> Any:
    handler = signal.getsignal(signal.SIGINT)
    import dask_jobqueue

    if signal.getsignal(signal.SIGINT) is not handler:  # the first import makes Ctrl-C exit with the status 0
        signal.signal(signal.SIGINT, handler)
    return getattr(dask_jobqueue, QUEUES[kind.lower()])


def _start_jobs(path: str, queue: Any, description: dict[str, Any], progress: Progress, stack: ExitStack) -> Any:
    options = {"silence_logs": logging.CRITICAL} | description
    n_jobs = options.pop("jobs")
    if not shutil.which(submit := queue.job_cls.submit_command.split()[0]):
        raise ArcwiseError(f"{path}: there is no `{submit}` here; run this where jobs can be submitted")
    scheduler = NO_DASHBOARD | description["scheduler_options"]
    if not ("host" in scheduler or "interface" in scheduler or "interface" in options):
        scheduler["host"] = socket.gethostname()
    if options.get("processes", 1) != 1:
        progress.note(f"{path}: `processes` is ignored; a job is one process, with a thread for each core")
    security = shared_security(str(options.pop("shared_temp_directory", None) or "."), stack)
    # Dask knows a lost job by its worker's name, and the workers of a job of several processes have other names.
    options |= {"scheduler_options": scheduler, "security": security, "processes": 1}
    stack.enter_context(dask.config.set(SETTINGS))
    try:
        cluster = stack.enter_context(queue(**options))
    except (ValueError, TypeError, RuntimeError) as error:
        raise UsageError(f"{path}: {str(error).splitlines()[0]}") from None

    async def submit_jobs() -> None:
        cluster.scale(jobs=n_jobs)
        await cluster._correct_state()  # `scale` alone would only log a refusal, and leave us waiting for ever

    try:
        cluster.sync(submit_jobs)
    except RuntimeError as error:
        for job in cluster._created:  # closing insists that every job has ended, even one that never began
            if job.status == Status.created:
                job.status = Status.failed
        cause = " ".join(str(error).rpartition("stderr:")[2].split())
        raise ArcwiseError(f"{path}: `{submit}` refused the job: {cause}") from None
    cluster.adapt(minimum_jobs=n_jobs, maximum_jobs=n_jobs)  # replaces jobs that reach their time limit
    progress.note(f"submitted {n_jobs} jobs with {submit}; the work starts with the first that runs")
    return stack.enter_context(Client(cluster, set_as_default=False))
