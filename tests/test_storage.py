import os
import zipfile

import numpy as np
import pytest
import safetensors.numpy

from arcwise.errors import ArcwiseError, ModelError, UsageError
from arcwise.system import storage
from arcwise.system.files import check_output
from arcwise.system.storage import Component


def example():
    rows = np.arange(60, dtype=np.int8).reshape(6, 10)
    labeller = Component("labeller", {"labels": ["nsubj", "kök"]}, {"weights": rows.T, "none": np.zeros((0, 4), "u8")})
    arrays = {"weights": rows, "scale": np.array(0.5, np.float32), "big": np.arange(3, dtype=">i4"), "is": rows > 7}
    return Component("malt", {"z": 1, "a": {"b": None}}, arrays, {"labeller": labeller, "bare": Component("bare")})


def assert_same(found, expected):
    assert (found.kind, list(found.meta.items())) == (expected.kind, list(expected.meta.items()))
    assert (list(found.arrays), list(found.parts)) == (list(expected.arrays), list(expected.parts))
    for name, array in found.arrays.items():
        assert array.dtype.name == expected.arrays[name].dtype.name
        assert np.array_equal(array, expected.arrays[name])
    for name, part in found.parts.items():
        assert_same(part, expected.parts[name])


@pytest.fixture
def path(tmp_path):
    storage.save(example(), tmp_path / "x.model")
    return tmp_path / "x.model"


def test_round_trip(path):
    assert_same(storage.read(path), example())
    assert os.listdir(path.parent) == [path.name]


def test_arrays_are_ready_for_kernels(path):
    for array in storage.read(path).arrays.values():
        assert array.ctypes.data % 64 == 0
        assert array.flags.c_contiguous


def test_bytes_are_repeatable(path):
    before = path.read_bytes()
    storage.save(storage.read(path), path)
    assert path.read_bytes() == before


def test_any_safetensors_reader_opens_it(path):
    assert np.array_equal(safetensors.numpy.load_file(path)["labeller/weights"], example().arrays["weights"].T)


def test_every_flipped_or_missing_byte_is_noticed(path):
    sound = path.read_bytes()
    for at in range(len(sound)):
        for broken in (sound[:at], sound[:at] + bytes([sound[at] ^ 1]) + sound[at + 1 :]):
            path.write_bytes(broken)
            with pytest.raises(ModelError, match=r"x\.model"):
                storage.read(path)


def test_newer_format(path):
    path.write_bytes(path.read_bytes().replace(b'"arcwise":"%d ' % storage.FORMAT_VERSION, b'"arcwise":"9 '))
    with pytest.raises(ModelError, match=r"format 9.*upgrade"):
        storage.read(path)


def test_foreign_files(tmp_path):
    safetensors.numpy.save_file({"w": np.zeros(3)}, tmp_path / "other")
    with pytest.raises(ModelError, match="other is not an arcwise model"):
        storage.read(tmp_path / "other")
    with zipfile.ZipFile(tmp_path / "old.mco", "w") as archive:
        archive.writestr("old/savedoptions.sop", "")
    with pytest.raises(ModelError, match=r"Java MaltParser.*retrain"):
        storage.read(tmp_path / "old.mco")


def test_a_pipe_is_never_opened(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert not storage.is_model(tmp_path / "pipe")
    with pytest.raises(ModelError, match="not a regular file"):
        storage.read(tmp_path / "pipe")


def test_only_models_and_empty_files_are_replaced(path):
    for old in (path.read_bytes()[:50], b""):
        path.write_bytes(old)
        storage.save(example(), path)
        assert_same(storage.read(path), example())
    path.write_text("a year of annotation")
    with pytest.raises(UsageError, match="not an arcwise model"):
        storage.save(example(), path)
    assert path.read_text() == "a year of annotation"


def test_impossible_targets(tmp_path):
    with pytest.raises(ArcwiseError, match="is a folder"):
        check_output(tmp_path, storage.MODEL)
    with pytest.raises(ArcwiseError, match="does not exist"):
        check_output(tmp_path / "missing" / "x.model", storage.MODEL)
