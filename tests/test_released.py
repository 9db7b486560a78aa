"""Models that released versions saved still open, and give the output that they gave then."""

import gzip
import json
from pathlib import Path

import pytest
from models import DEV, las

import arcwise
from arcwise.adaptation.fine_tuning import fine_tune
from arcwise.system import storage

FOLDERS = sorted((Path(__file__).parent / "released").glob("format-*"))
CASES = [
    pytest.param(folder, name, command, id=f"{folder.name}-{name}")
    for folder in FOLDERS
    for name, command in json.loads((folder / "commands.json").read_text()).items()
]
NETWORKS = ("neural", "transformer")
NEEDS = {"transformer": "onnxruntime", "ilp": "highspy"}


@pytest.mark.parametrize(("folder", "name", "command"), CASES)
def test_a_released_model_gives_its_old_output(run, folder, name, command, tmp_path, monkeypatch):
    if module := NEEDS.get(name.partition("-")[2]):
        pytest.importorskip(module)
    (model := tmp_path / "old.model").write_bytes(gzip.decompress((folder / f"{name}.model.gz").read_bytes()))
    monkeypatch.chdir(folder)
    result = run(*command.split(), "-m", model, "--quiet")
    assert (result.exit_code, result.stderr) == (0, "")
    old = gzip.decompress((folder / f"{name}.out.gz").read_bytes()).decode()
    changes = [pair for pair in zip(old.split("\n"), result.stdout.split("\n"), strict=True) if pair[0] != pair[1]]
    assert len(changes) <= (2 if name.endswith(NETWORKS) else 0), changes  # their floats varied with the CPU
    assert json.loads(run("info", model, "--json").stdout)["training"]


@pytest.mark.parametrize("name", ["malt-neural", "mst-neural", "mst-transformer"])
def test_a_released_network_goes_back_into_pytorch(name, tmp_path):
    pytest.importorskip("transformers")
    (path := tmp_path / "old.model").write_bytes(gzip.decompress((FOLDERS[0] / f"{name}.model.gz").read_bytes()))
    old, text = arcwise.load(path), DEV.read_text()
    still = ["epochs=1", "rate=1e-9", *["encoder_rate=1e-9"] * name.endswith("transformer")]
    assert las(old.parse(text), old.parse(text, device="cpu:0")) > 95
    assert las(old.parse(text), fine_tune(path, DEV, settings=still).parse(text)) > 85


def test_every_earlier_format_is_frozen():
    assert {f"format-{number}" for number in range(1, storage.FORMAT_VERSION)} <= {folder.name for folder in FOLDERS}


def test_an_earlier_format_is_not_damaged(tmp_path, monkeypatch):
    (tmp_path / "old.model").write_bytes(gzip.decompress((FOLDERS[0] / "malt.model.gz").read_bytes()))
    monkeypatch.setattr(storage, "FORMAT_VERSION", storage.FORMAT_VERSION + 1)
    assert storage.read(tmp_path / "old.model").parts
