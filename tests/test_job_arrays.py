"""The example for Slurm, and the CPUs that a job is given."""

import os
import subprocess
import sys

import pytest
from models import DATA, TEST, trained

from arcwise.system.threads import cgroup_quota


def test_a_task_submitted_again_parses_the_same_shard(tmp_path):
    model = trained("malt:fast epochs=1")
    model.save(tmp_path / "model")
    (tmp_path / "arcwise").write_text(f'#!/bin/sh\necho "$@" >> calls\nexec "{sys.executable}" -m arcwise "$@"\n')
    (tmp_path / "arcwise").chmod(0o755)
    for task, n_tasks in (("1", "2"), ("2", "1")):
        slurm = {"SLURM_ARRAY_TASK_ID": task, "SLURM_ARRAY_TASK_COUNT": n_tasks, "SLURM_CPUS_PER_TASK": "3"}
        environment = os.environ | slurm | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        command = ["bash", DATA.parent / "examples/parse.slurm", TEST, "model", "parsed", "2"]
        subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert "".join(path.read_text() for path in sorted(tmp_path.glob("parsed/*"))) == model.parse(TEST.read_text())
    assert (tmp_path / "calls").read_text().count("--threads 3") == 2


@pytest.mark.parametrize("mounted", ["cpu,cpuacct", "cpuacct,cpu", "cpu"])
def test_a_quota_is_found_in_whatever_order_the_kernel_lists_controllers(tmp_path, mounted):
    (tmp_path / "cgroup").write_text("4:cpuacct,cpu:/job\n")
    (folder := tmp_path / mounted / "job").mkdir(parents=True)
    (folder / "cpu.cfs_quota_us").write_text("300000\n")
    (folder / "cpu.cfs_period_us").write_text("100000\n")
    assert cgroup_quota(tmp_path / "cgroup", tmp_path) == 3
