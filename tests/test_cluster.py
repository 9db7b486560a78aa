"""A real scheduler and worker processes, all on loopback."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from models import DEV, TEST, Messages, model_bytes, trained
from test_faults import ARCWISE, PATIENCE, wait_until

from arcwise.adaptation.self_training import self_train
from arcwise.cluster import open_cluster
from arcwise.ensemble.stacking import stack
from arcwise.errors import ArcwiseError, DataError, UsageError
from arcwise.treebank import blocks
from arcwise.treebank.shards import Shard

pytest.importorskip("dask_jobqueue")

SLURM = "kind: slurm\njobs: 1\ncores: 2\nmemory: 1GB\nscheduler_options: {host: 127.0.0.1}\n"


@pytest.fixture(scope="module")
def cluster():
    with open_cluster("local", 2) as workers:
        yield workers


@pytest.fixture
def model():
    return trained("malt:fast epochs=1")


def test_local_listens_on_loopback_with_tls(cluster):
    import psutil

    addresses = [cluster.client.scheduler.address, *cluster.client.nthreads()]
    assert len(addresses) == 3 and all(address.startswith("tls://127.0.0.1:") for address in addresses)
    processes = [psutil.Process(pid) for pid in (os.getpid(), *cluster.client.run(os.getpid).values())]
    assert {link.laddr.ip for process in processes for link in process.net_connections()} == {"127.0.0.1"}


def test_a_local_run_holds_few_files_and_leaves_none(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with open_cluster("local", 1) as workers:
        for number, result in enumerate(workers.map(abs, range(0, -200, -1), per_task=2)):
            assert result == number
            assert len(list(workers._folder.iterdir())) <= 6
        assert not any(workers._folder.iterdir()) and workers._folder.stat().st_mode & 0o077 == 0
    assert not workers._folder.exists()


def test_errors_keep_their_place(cluster, model, tmp_path):
    (path := tmp_path / "bad").write_bytes(TEST.read_bytes() + b"not conll\n")
    with pytest.raises(DataError, match="not CoNLL") as raised:
        model.parse_files(path, tmp_path / "out", cluster=cluster)
    assert (raised.value.file, raised.value.line) == (str(path), TEST.read_bytes().count(b"\n") + 1)
    with pytest.raises(DataError, match="cannot be read"):
        model.parse_files([TEST, tmp_path / "absent"], tmp_path / "out", cluster=cluster)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "learn",
    [
        lambda **where: stack(TEST, "malt:fast", ["malt:fast"], folds=2, **where),
        lambda **where: self_train(TEST, DEV, parser="malt:fast", partner="mst:fast", threshold=0.5, **where),
    ],
    ids=["stack", "self-train"],
)
def test_training_gives_the_same_model(cluster, tmp_path, learn):
    assert model_bytes(learn(cluster=cluster), tmp_path) == model_bytes(learn(), tmp_path)


def test_a_killed_workers_blocks_are_redone(cluster, model, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 2000)
    victims = list(cluster.client.run(os.getpid).values())

    class Killer(Messages):
        def advance(self, amount):
            while victims:  # all, so that the rest must be done by workers that came after the model
                os.kill(victims.pop(), signal.SIGKILL)

    model.parse_files([TEST] * 10, tmp_path / "there", cluster=cluster, progress=Killer())
    model.parse_files([TEST] * 10, tmp_path / "here")
    assert not victims and (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()


@pytest.fixture
def large(tmp_path, monkeypatch):
    """Files of several parts, by relative names."""
    monkeypatch.setattr("arcwise.models.sharding.SMALLEST_PART", 5_000)
    monkeypatch.chdir(tmp_path)
    header = b"# global.columns = ID FORM _ UPOS XPOS FEATS HEAD DEPREL DEPS MISC\n"
    for name in "a", "b":
        Path(name).write_bytes(header + TEST.read_bytes() * 5)
    return ["a", "b"]


class Watched:
    """Workers that note what they are sent, and fail to see the files for some tasks."""

    def __init__(self, cluster, blind=()):
        self.cluster, self.blind, self.sent = cluster, blind, []

    def map(self, function, items, **options):
        results = self.cluster.map(function, (self.sent.append(item) or item for item in items), **options)
        for number, result in enumerate(results):
            yield None if isinstance(result, list) and number in self.blind else result


@pytest.mark.parametrize(("blind", "sends_text"), [((), False), ((1, 2), False), ((0,), True)])
def test_workers_read_and_write_their_own_parts(cluster, model, large, blind, sends_text):
    model.parse_files(large, "here")
    for number in 1, 2:
        model.parse_files(large, f"there{number}", shard=Shard(number, 2), cluster=(workers := Watched(cluster, blind)))
        assert len(workers.sent) > 2 and any(isinstance(item, blocks.Block) for item in workers.sent) == sends_text
    assert Path("there1").read_bytes() + Path("there2").read_bytes() == Path("here").read_bytes()
    assert sorted(os.listdir()) == ["a", "b", "here", "there1", "there2"]


def test_an_error_in_a_part_has_its_line_and_leaves_no_file(cluster, model, large):
    Path("b").write_bytes((sound := Path("b").read_bytes()) + b"not conll\n\n" + TEST.read_bytes())
    with pytest.raises(DataError) as raised:
        model.parse_files(large, "out", cluster=cluster)
    assert (raised.value.file, raised.value.line) == ("b", sound.count(b"\n") + 1)
    assert sorted(os.listdir()) == large


def test_an_address_joins_a_running_scheduler(cluster, model, run, tmp_path):
    import dask

    model.save(path := tmp_path / "model")
    security = cluster.client.security
    (pem := tmp_path / "pem").write_text(security.tls_client_key + security.tls_client_cert)
    with dask.config.set({f"distributed.comm.tls.{key}": str(pem) for key in ("ca-file", "client.cert")}):
        result = run("parse", TEST, "-m", path, "--cluster", cluster.client.scheduler.address)
    assert result.exit_code == 0 and result.stdout_bytes == run("parse", TEST, "-m", path).stdout_bytes


@pytest.fixture
def slurm(tmp_path, monkeypatch):
    """Makes `sbatch` the given shell script."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    (tmp_path / "slurm.yaml").write_text(SLURM)

    def install(sbatch):
        for name, script in (("sbatch", sbatch), ("scancel", 'echo "$1" >> cancelled')):
            (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
            (tmp_path / name).chmod(0o755)

    return install


def test_slurm_jobs_use_tls_and_are_cancelled(slurm, tmp_path):
    slurm('cp "$1" job.sh; echo Submitted batch job 41')
    with open_cluster("slurm.yaml") as workers:
        address = workers.client.scheduler.address
    script = (tmp_path / "job.sh").read_text()
    assert address.startswith("tls://127.0.0.1:")
    assert all(part in script for part in (address, "--tls-key", "--cpus-per-task=2", sys.executable))
    assert set((tmp_path / "cancelled").read_text().split()) == {"41"}


def test_a_refused_job_is_reported(slurm):
    slurm("echo no such >&2; echo partition >&2; exit 1")
    with pytest.raises(ArcwiseError, match="no such partition"), open_cluster("slurm.yaml") as workers:
        list(workers.map(abs, [1]))
    assert not keys_in(Path())


def keys_in(folder):
    return [path for path in folder.iterdir() if path.is_file() and b"PRIVATE KEY" in path.read_bytes()]


@contextmanager
def parsing(model, folder, *options):
    """A run that waits for its input, in a process group of its own, as under a terminal."""
    model.save(folder / "model")
    with subprocess.Popen(
        [*ARCWISE, "parse", "-m", folder / "model", "-q", *options],
        **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits an ignored SIGINT
    ) as child:
        try:
            yield child
        finally:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)


def feed(child):
    child.stdin.write(TEST.read_bytes())
    child.stdin.flush()


def test_a_job_at_its_time_limit_is_replaced_and_the_key_is_removed(slurm, model, tmp_path, monkeypatch):
    import psutil

    monkeypatch.setenv("DASK_DISTRIBUTED__DEPLOY__LOST_WORKER_TIMEOUT", "0.1s")
    worker = "worker_extra_args: [--host, 127.0.0.1, --no-dashboard, --dashboard-address, '127.0.0.1:0']"
    (tmp_path / "slurm.yaml").write_text(f"{SLURM}processes: 2\nlocal_directory: {tmp_path}\n{worker}")
    slurm('cp "$1" job$$.sh; bash job$$.sh >> log 2>&1 & echo $! | tee -a jobs')
    expected = model.parse(TEST.read_text()).encode()
    with parsing(model, tmp_path, "--cluster", "slurm.yaml") as child:
        feed(child)
        assert child.stdout.read1(1) == expected[:1]
        [key] = keys_in(tmp_path)
        assert key.stat().st_mode & 0o077 == 0
        job = psutil.Process(int((tmp_path / "jobs").read_text()))
        for process in [job, *job.children(recursive=True)]:
            process.kill()
        rest, messages = child.communicate(TEST.read_bytes(), timeout=2 * PATIENCE)
    assert (child.returncode, messages.decode()) == (0, "")
    assert rest == expected[1:] + expected
    assert len((tmp_path / "jobs").read_text().split()) == 2
    assert not keys_in(tmp_path)


def test_ctrl_c_cancels_waiting_jobs_and_removes_the_key(slurm, model, tmp_path):
    slurm("trap '' INT; touch submitted; echo 41")  # the signal must not come between the two
    with parsing(model, tmp_path, "--cluster", "slurm.yaml", TEST) as child:
        wait_until((tmp_path / "submitted").exists, child)
        os.killpg(child.pid, signal.SIGINT)
        assert (child.communicate(timeout=PATIENCE)[1], child.returncode) == (b"", 128 + signal.SIGINT)
    assert set((tmp_path / "cancelled").read_text().split()) == {"41"} and not keys_in(tmp_path)


@pytest.mark.parametrize("moment", ["starting", "working"])
def test_ctrl_c_ends_local_workers_quietly(model, tmp_path, monkeypatch, moment):
    import psutil

    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with parsing(model, tmp_path, "--cluster", "local", "--threads", "1") as child:
        feed(child)
        if moment == "starting":  # the worker comes after multiprocessing's resource tracker
            wait_until(lambda: len(psutil.Process(child.pid).children()) == 2, child)
        else:
            assert child.stdout.read1(1)
        os.killpg(child.pid, signal.SIGINT)
        assert (child.wait(PATIENCE), child.stderr.read()) == (128 + signal.SIGINT, b"")
    assert not any(scratch.glob("tmp*"))  # the text in flight


@pytest.mark.parametrize("text", ["", "kind: condor", "kind: pbs", SLURM + "security: false", "kind: sge\njobs: 0"])
def test_bad_descriptions_are_refused(tmp_path, text):
    (path := tmp_path / "cluster.yaml").write_text(text)
    with pytest.raises(UsageError, match=r"cluster\.yaml"), open_cluster(str(path)):
        pass
