import gzip
import re

import pytest
from models import TEST, TRAIN, Messages, blanked, trained

from arcwise.treebank import shards

TEXT = TEST.read_bytes()
FORMS = {
    "plain": (TEXT, []),
    "crlf": (b"\xef\xbb\xbf" + TEXT.replace(b"\n\n", b"\n \n\n").replace(b"\n", b"\r\n").rstrip(), []),
    "cr": (TEXT.replace(b"\n", b"\r"), []),
    "gzip": (gzip.compress(TEXT), []),
    "utf-16": (TEXT.decode().encode("utf-16"), ["--encoding", "utf-16"]),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("shards") / "fast.model"
    trained("malt:fast epochs=1").save(path)
    return path


def output(result):
    assert result.exit_code == 0, result.stderr
    return result.stdout_bytes


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("inputs", ["a", "a a", "-"])
def test_shards_are_even_and_add_up_to_one_run(run, model, tmp_path, monkeypatch, form, inputs):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(shards, "FIRST_WINDOW", 1)
    data, options = FORMS[form]
    (tmp_path / "a").write_bytes(data)
    command = ["parse", *inputs.split(), "-m", model, *options]
    parts = [output(run(*command, "--shard", f"{i}/5", input=data)) for i in range(1, 6)]
    assert b"".join(parts) == output(run(*command, input=data))
    assert max(map(len, parts)) < 2 * min(map(len, parts))


def test_more_shards_than_sentences(run, model, tmp_path):
    (path := tmp_path / "two").write_bytes(b"\n\n".join(TEXT.split(b"\n\n")[:2]))
    parts = [output(run("parse", path, "-m", model, "--shard", f"{i}/9")) for i in range(1, 10)]
    assert b"".join(parts) == output(run("parse", path, "-m", model))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("options", [[], ["--skip-invalid"]])
def test_an_error_names_its_true_line_in_its_own_shard(run, model, tmp_path, pack, options):
    (path := tmp_path / "bad").write_bytes(pack(TEXT + b"not conll\n\n"))
    assert "not CoNLL" not in run("parse", path, "-m", model, "--shard", "1/3", *options).stderr
    result = run("parse", path, "-m", model, "--shard", "3/3", *options)
    assert int(re.search(r"line\s+(\d+)", result.stderr)[1]) == TEXT.count(b"\n") + 1


@pytest.mark.parametrize("shard", ["0/4", "5/4", "3", "a/b", "1/0", ""])
def test_bad_shards_are_refused(run, model, shard):
    assert run("parse", TEST, "-m", model, "--shard", shard).exit_code == 2


def test_a_rerun_skips_only_what_this_input_and_model_made(run, model, tmp_path):
    a, b, out = tmp_path / "a.conllu", tmp_path / "b.conllu.gz", tmp_path / "out"
    a.write_bytes(TEXT)
    b.write_bytes(gzip.compress(TEXT))

    def n_parsed(*options, model=model):
        return int(
            re.search(r"parsed (\d) of", run("parse", a, b, "-m", model, "--output-dir", out, *options).stderr)[1]
        )

    assert [n_parsed("--shard", "2/2"), n_parsed(), n_parsed()] == [1, 1, 0]
    expected = output(run("parse", a, "-m", model))
    assert (out / a.name).read_bytes() == gzip.decompress((out / b.name).read_bytes()) == expected
    a.write_bytes(TEXT + TEXT)
    assert n_parsed() == 1
    (out / a.name).write_bytes(b"edited")
    assert "has changed" in run("parse", a, b, "-m", model, "--output-dir", out).stderr
    (out / a.name).unlink()
    assert n_parsed() == 1
    trained("malt:fast epochs=2").save(other := tmp_path / "other.model")
    assert [n_parsed(model=other), n_parsed("--keep-deps", model=other)] == [2, 2]
    for arguments in ([a, a, "--output-dir", out], [a, "--output-dir", tmp_path], ["--output-dir", out]):
        assert run("parse", "-m", model, *arguments).exit_code == 2


def test_folds_of_separate_jobs_join_into_one_run(run, tmp_path):
    (train := tmp_path / "train").write_bytes(TEXT + TEXT.split(b"\n\n")[0] + b"\n\n")
    command = ["stack", "folds", train, "--guide", "malt:fast", "--folds", 2]
    files = [tmp_path / "1", tmp_path / "2"]
    for file in files:
        output(run(*command, "--fold", file.name, "-o", file))
    assert output(run("stack", "join", *files, "--train", train)) == output(run(*command))
    assert "not fold 1" in run("stack", "join", *files[::-1], "--train", train).stderr
    assert run(*command, "--fold", 3).exit_code == 2


@pytest.mark.parametrize(("preset", "is_read"), [("default", True), ("delexicalised", False)])
def test_a_missing_column_is_reported_only_if_it_is_read(tmp_path, preset, is_read):
    (path := tmp_path / "in").write_text(blanked(TRAIN.read_text(), 2, 4, 5))
    trained(f"malt:{preset} epochs=1").parse_files(path, tmp_path / "out", progress=(messages := Messages()))
    assert bool(messages.warnings) == is_read
