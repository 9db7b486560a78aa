import math
import os
import stat
import threading

import pytest
from xopen import xopen

from arcwise.errors import ArcwiseError
from arcwise.system.files import atomic_path, open_output
from arcwise.system.threads import cgroup_quota, ordered_map, usable_cpus


def write(target, *parts, encoding="utf-8"):
    with open_output(target, encoding) as output:
        for part in parts:
            output.write(part)


def test_target_appears_only_when_complete(tmp_path):
    with open_output(tmp_path / "out") as output:
        output.write(b"text")
        assert not (tmp_path / "out").exists()
    (tmp_path / "plain").touch()
    assert sorted(os.listdir(tmp_path)) == ["out", "plain"]
    assert (tmp_path / "out").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("name", ["out", "out.gz"])
def test_failure_leaves_the_old_file(name, tmp_path):
    (tmp_path / name).write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), open_output(tmp_path / name) as output:
        output.write(b"new")
        raise KeyboardInterrupt
    assert os.listdir(tmp_path) == [name] and (tmp_path / name).read_bytes() == b"old"


def test_links_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch()
    real.chmod(0o640)
    link.symlink_to("real")
    write(link, b"new")
    assert link.is_symlink() and real.read_bytes() == b"new" and stat.S_IMODE(real.stat().st_mode) == 0o640


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compression_is_repeatable(suffix, tmp_path):
    paths = [tmp_path / f"{name}.{suffix}" for name in "ab"]
    for path in paths:
        write(path, b"one\n", b"two\n")
    assert paths[0].read_bytes() == paths[1].read_bytes()
    with xopen(paths[0], "rb", threads=0) as stream:
        assert stream.read() == b"one\ntwo\n"
    if suffix == "gz":
        assert paths[0].read_bytes()[4:8] == bytes(4)  # the time stamp


def test_encodings(tmp_path):
    write(tmp_path / "out", "\u00e9\n".encode(), b"b\n", encoding="utf-16")
    assert (tmp_path / "out").read_bytes() == "\u00e9\nb\n".encode("utf-16")
    with pytest.raises(ArcwiseError, match="cannot be written in ascii"):
        write(tmp_path / "out", "\u00e9".encode(), encoding="ascii")


@pytest.mark.parametrize(("name", "message"), [("absent/out", "does not exist"), ("", "folder"), ("new/", "folder")])
def test_bad_targets_are_found_on_entry(name, message, tmp_path):
    with pytest.raises(ArcwiseError, match=message), atomic_path(f"{tmp_path}/{name}"):
        pytest.fail("entered")


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_unwritable_folder_is_found_on_entry(tmp_path):
    (tmp_path / "locked").mkdir(0o555)
    with pytest.raises(ArcwiseError, match="Permission denied"), atomic_path(tmp_path / "locked" / "out"):
        pytest.fail("entered")


def test_pipes_are_written_directly(tmp_path):
    pipe, received = tmp_path / "pipe", []
    os.mkfifo(pipe)
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    write(pipe, b"text")
    reader.join(30)
    assert received == [b"text"] and pipe.is_fifo()


def test_a_redirected_descriptor_keeps_what_it_holds(tmp_path):
    with open(tmp_path / "log", "ab", buffering=0) as log:
        log.write(b"old ")
        write(f"/dev/fd/{log.fileno()}", b"new")
    assert (tmp_path / "log").read_bytes() == b"old new"


def test_standard_output(capsysbinary):
    write(None, b"a")
    write("-", b"b")
    assert capsysbinary.readouterr().out == b"ab"


@pytest.mark.parametrize(
    ("membership", "files", "quota"),
    [
        ("0::/job/step", {"job/cpu.max": "150000 100000", "job/step/cpu.max": "max 100000"}, 1.5),
        ("0::/", {"cpu.max": "max 100000"}, math.inf),
        ("3:cpu,cpuacct:/host/job", {"cpu,cpuacct/cpu.cfs_quota_us": "20", "cpu,cpuacct/cpu.cfs_period_us": "10"}, 2),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "10"}, math.inf),
    ],
)
def test_cgroup_quota(membership, files, quota, tmp_path):
    for name, text in {"cgroup": membership, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cgroup_quota(tmp_path / "cgroup", tmp_path) == quota


@pytest.mark.parametrize(("quota", "n_cpus"), [(0.5, 1), (2.5, 3), (math.inf, 4)])
def test_usable_cpus(quota, n_cpus, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 2, 4, 6}, raising=False)
    monkeypatch.setattr("arcwise.system.threads.cgroup_quota", lambda: quota)
    assert usable_cpus() == n_cpus


@pytest.mark.parametrize("threads", [1, 4])
def test_ordered_map_is_bounded_and_delivers_all_before_an_error(threads):
    results = []

    def items():
        for number in range(100):
            assert number - len(results) < 2 * threads
            yield number
        raise LookupError

    with pytest.raises(LookupError):
        for result in ordered_map(str, items(), threads=threads):
            results.append(result)
    assert results == list(map(str, range(100)))
