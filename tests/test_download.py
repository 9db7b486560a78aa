import io
import os
import tarfile
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from models import DEV, TEST, TRAIN

import arcwise
from arcwise.treebank import download

README = "# Summary\n\n=== Machine-readable metadata ===\nLicense: CC BY-SA 4.0\nIncludes text: yes\n"
MEMBERS = {
    "wo_wtb-ud-train-b.conllu": "second\n\n",
    "wo_wtb-ud-train-a.conllu": "first\n\n",
    "wo_wtb-ud-test.conllu": "test\n\n",
    "not-to-release/wo_wtb-ud-dev.conllu": "draft\n\n",
    "README.md": README,
    "LICENSE.txt": "Terms",
    "stats.xml": "",
}


FAULTS = []  # what the server does to the next requests: a status, or a cut connection


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        if not FAULTS:
            super().do_GET()
        elif (fault := FAULTS.pop(0)) == "cut":
            with self.send_head() as file:
                self.wfile.write(file.read(100))
        elif fault != "hang up":
            self.send_error(fault)

    def log_message(self, *arguments):
        pass


def write_archive(path, members):
    with tarfile.open(path, "w:gz") as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(f"UD_Wolof-WTB-r{download.RELEASE}/{name}")
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))


@pytest.fixture(autouse=True)
def archive(tmp_path, monkeypatch):
    """The one archive of a mirror on loopback, which every test here uses from an empty folder."""
    path = tmp_path / f"site/UD_Wolof-WTB/archive/refs/tags/r{download.RELEASE}.tar.gz"
    path.parent.mkdir(parents=True)
    write_archive(path, MEMBERS)
    FAULTS.clear()
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    (tmp_path / "home").mkdir()
    monkeypatch.chdir(tmp_path / "home")
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path / "site")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("ARCWISE_UD_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield path
        server.shutdown()


def test_download(run, tmp_path):
    result = run("download", "wo_wtb", "-o", "ud", "--quiet")
    assert (result.exit_code, result.stdout) == (0, "ud/wo_wtb/train.conllu\nud/wo_wtb/test.conllu\n")
    assert "Licence: CC BY-SA 4.0" in result.stderr
    assert os.listdir("ud") == ["wo_wtb"]
    assert sorted(os.listdir("ud/wo_wtb")) == ["LICENSE.txt", "README.md", "SOURCE.txt", "test.conllu", "train.conllu"]
    assert (tmp_path / "home/ud/wo_wtb/train.conllu").read_text() == "first\n\nsecond\n\n"


def test_a_second_run_needs_no_server_and_keeps_edits(run, archive, tmp_path):
    first = run("download", "wo_wtb")
    archive.unlink()
    (tmp_path / "home/wo_wtb/test.conllu").write_text("edited")
    second = run("download", "UD_Wolof-WTB")
    assert (second.exit_code, second.stdout) == (0, first.stdout)
    assert (tmp_path / "home/wo_wtb/test.conllu").read_text() == "edited"


def test_passing_faults_are_outlasted(run, tmp_path):
    FAULTS.extend([503, 429, "cut", "hang up"])
    assert run("download", "wo_wtb").exit_code == 0
    assert (tmp_path / "home/wo_wtb/train.conllu").read_text() == "first\n\nsecond\n\n"


@pytest.mark.parametrize(("status", "n_tries"), [(503, 5), (404, 1)])
def test_a_lasting_fault_is_reported(run, status, n_tries):
    FAULTS.extend([status] * 10)
    result = run("download", "wo_wtb")
    assert (result.exit_code, os.listdir(), len(FAULTS)) == (1, [], 10 - n_tries)
    assert f"says {status}" in result.stderr


@pytest.mark.parametrize("mirror", ["127.0.0.1", "ftp://127.0.0.1", "http://127.0.0.1:port"])
def test_a_mirror_must_be_a_url(run, mirror):
    result = run("download", "wo_wtb", "--mirror", mirror)
    assert result.exit_code == 2 and "starts with http" in result.stderr


def test_a_licence_cannot_act_on_the_terminal(run, archive):
    write_archive(archive, MEMBERS | {"README.md": README.replace("CC", "\x1b]0;CC\a")})
    assert r"Licence: \x1b]0;CC\x07 BY-SA" in run("download", "wo_wtb").stderr


def test_another_folder_is_not_touched(run):
    os.makedirs("wo_wtb/mine")
    assert run("download", "wo_wtb").exit_code == 2
    assert os.listdir("wo_wtb") == ["mine"]


def test_a_treebank_without_words_is_reported(run, archive):
    write_archive(archive, MEMBERS | {"README.md": README.replace("text: yes", "text: no")})
    assert "without its words" in run("download", "wo_wtb").stderr


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.unlink(), "404"),
        (lambda path: path.write_bytes(path.read_bytes()[:-20]), "cut short"),
        (lambda path: path.write_bytes(path.read_bytes()[:-8] + bytes(8)), "damaged"),
        (lambda path: path.write_text("<html>Log in first</html>"), "damaged"),
        (lambda path: write_archive(path, {"README.md": README}), "no treebank"),
    ],
)
def test_a_failure_leaves_nothing(run, archive, spoil, message):
    spoil(archive)
    result = run("download", "wo_wtb")
    assert (result.exit_code, os.listdir()) == (1, [])
    assert message in result.stderr


@pytest.mark.parametrize(("name", "hint"), [("en_ewtt", "'en_ewt'"), ("Wolof", "has wo_wtb"), ("da", "has da_ddt")])
def test_unknown_names(run, name, hint):
    result = run("download", name)
    assert result.exit_code == 2
    assert hint in result.stderr


def test_list(run):
    lines = run("download", "--list").stdout.splitlines()
    assert {"en_ewt\tUD_English-EWT", "no_bokmaal\tUD_Norwegian-Bokmaal"} <= set(lines)
    assert len(lines) == 319


def test_a_named_treebank_is_downloaded_once_and_brings_its_dev_file(run, archive, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    splits = {
        f"wo_wtb-ud-{name}.conllu": path.read_text()
        for name, path in zip(download.SPLITS, (TRAIN, DEV, TEST), strict=True)
    }
    write_archive(archive, {"README.md": README, **splits})
    result = run("train", "ud:wo_wtb", "-c", "fast", "-m", "wo.model", "--quiet")
    assert (result.exit_code, result.stdout, result.stderr.count("Licence: CC BY-SA 4.0")) == (0, "", 1)
    assert arcwise.load("wo.model").training["dev files"] == ["dev.conllu"]
    archive.unlink()
    assert run("parse", "ud:wo_wtb:test", "-m", "wo.model", "-o", "parsed.conllu").exit_code == 0
    assert run("evaluate", "ud:wo_wtb:test", "parsed.conllu").stdout == run("evaluate", TEST, "parsed.conllu").stdout
    assert arcwise.read("ud:wo_wtb:dev").to_conllu() == DEV.read_text()
    assert "dev files" not in arcwise.train("tokenize", "ud:wo_wtb:train").training
    assert sorted(os.listdir()) == ["parsed.conllu", "wo.model"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [("ud:wo_wtb:dev", "no dev file; use ud:wo_wtb:train or"), ("ud:wo_wtb:tst", "no split"), ("ud:wo_wbt", "wo_wtb")],
)
def test_a_wrong_name_is_explained(run, name, cause, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    result = run("train", name, "-m", "model")
    assert result.exit_code == 2
    assert cause in result.stderr
