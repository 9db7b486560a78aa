"""No output takes the place of an input, or of a file of another kind."""

import gzip
import os
import shlex
import shutil
import subprocess
import sys

import pytest
from models import DEV, INPUTS, TEST, TRAIN, blanked, trained
from trees import sentences

import arcwise
from arcwise.system import storage
from arcwise.system.file_kinds import Kind, kind_of


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("gold", "a", "b", "other.txt"):
        shutil.copy(TEST, name)
    shutil.copy(TRAIN, "train")
    os.link("gold", "hard")
    os.symlink("gold", "soft")
    (tmp_path / "empty").touch()
    trained("malt:fast").save("m.mco")
    trained("mst:fast").save("graph")
    storage.save(storage.Component("checkpoint"), "checkpoint", storage.CHECKPOINT)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        *(f"parse gold -m m.mco --shard 1/4 -o {name}" for name in ("gold", "hard", "soft", "./gold")),
        "parse gold a -m m.mco -o gold",
        "parse gold -m m.mco -o checkpoint",
        "convert gold a -o a",
        "stack folds train --guide malt -o train",
        "stack join a b --train train -o a",
        "stack train train --base malt --guide m.mco -m m.mco",
        "induce ccm train -o train",
        "induce ccm train --apply a -o a",
        "vote a b -o b",
        "vote a b --learn gold -o other.txt",
        "rerank a b -m graph -o a",
        "adapt select a b -o a",
        "adapt fine-tune a --from m.mco -m m.mco",
        "evaluate gold a --report other.txt",
        "show a -o other.txt",
        "show a -o checkpoint",
        "malt train train -m new --log a",
        "malt train train -m checkpoint",
        "mstparser test model-name:graph test-file:a output-file:gold eval gold-file:gold",
        "mstparser test model-name:graph test-file:gold output-file:gold eval gold-file:hard",
        "maltparser -c m -m proj -pp head -i a -o new",
    ],
)
def test_nothing_is_lost(run, folder, command):
    before = contents(folder)
    result = run(*command.split())
    assert result.exit_code == 2 and ("is an input" in result.stderr or "would be lost" in result.stderr)
    assert contents(folder) == before


@pytest.mark.parametrize(
    "command", ["parse a -m m.mco", "parse -m m.mco < a", "convert a", "evaluate gold a", "show a"]
)
def test_an_input_is_not_appended_to(folder, command):
    line = f"{shlex.quote(sys.executable)} -m arcwise {command} >> a"
    result = subprocess.run(line, shell=True, capture_output=True, text=True, timeout=60)
    assert result.returncode == 2 and "standard output is an input" in result.stderr
    assert (folder / "a").read_bytes() == TEST.read_bytes()


@pytest.mark.parametrize("command", ["parse {} -m m.mco", "convert {} --to conllx"])
def test_one_whole_file_can_be_rewritten_in_place(run, folder, command):
    assert run(*command.format("a").split(), "-o", "a").exit_code == 0
    assert (folder / "a").read_text() == run(*command.format("b").split()).stdout != TEST.read_text()


@pytest.mark.parametrize("command", ["parse empty -m m.mco", "parse -m m.mco --shard 1/2", "adapt select empty"])
def test_empty_input_empties_no_file(run, folder, command):
    result = run(*command.split(), "-o", "gold", input="")
    assert result.exit_code == 1 and "input is empty" in result.stderr
    assert (folder / "gold").read_bytes() == TEST.read_bytes()
    for _ in range(2):
        assert run(*command.split(), "-o", "new.gz", input="").exit_code == 0


def test_an_empty_share_of_some_input_is_written(run, folder):
    assert run("parse", "a", "-m", "m.mco", "--shard", "1/1000", "-o", "b").exit_code == 0
    assert (folder / "b").read_bytes() == b""


@pytest.mark.parametrize(
    "command",
    ["show a -o out", "show a --svg -o out", "vote a b --learn gold -o out", "maltparser -c p -m proj -pp head -i a"],
)
def test_an_output_replaces_its_own_kind(run, folder, command):
    assert [run(*command.split()).exit_code for _ in range(2)] == [0, 0]


def test_a_treebank_is_known_however_it_was_saved(tmp_path):
    for path in [*(INPUTS / "same").iterdir(), INPUTS / "refuse/utf-16.conllu", INPUTS / "refuse/latin-1.conllu"]:
        assert kind_of(shutil.copy(path, tmp_path / "unnamed")) is Kind.TREEBANK, path


def test_a_folder_of_outputs_mirrors_the_inputs_and_keeps_strangers(run, folder):
    for name, source in {"in/x/text.gz": TEST, "in/y/text.gz": DEV}.items():
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(gzip.compress(source.read_bytes()))

    def parse(*inputs):
        return run("parse", *inputs, "-m", "m.mco", "--output-dir", "out")

    assert parse("in/x/text.gz", "in/y/text.gz").exit_code == parse("in/x/text.gz").exit_code == 0
    assert gzip.decompress((folder / "out/y/text.gz").read_bytes()).decode() == trained("malt:fast").parse(
        DEV.read_text()
    )
    shutil.copy("gold", "out/a")
    before = contents(folder)
    assert "result of another input" in parse("in/y/text.gz").stderr
    assert "not made by --output-dir" in parse("b", "a").stderr
    assert contents(folder) == before


def validate(path):
    pytest.importorskip("udtools")
    command = [os.path.join(os.path.dirname(sys.executable), "udvalidate"), "--lang", "en", "--level", "2", path]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_outputs_pass_the_validator(run, folder):
    words = "\n".join(" ".join(row[1] for row in rows) for rows in sentences(TEST.read_text()))
    (folder / "words").write_text(words)
    arcwise.train("malt", TRAIN, config="fast", tagger=True).save("whole")
    enhanced = (INPUTS / "keep/range-and-empty-node.conllu").read_text()
    assert "\n6.1\t" in enhanced
    (folder / "enhanced").write_text(f"# sent_id = 1\n{enhanced}")
    (folder / "bare.conll").write_text("".join(line for line in TEST.open() if not line.startswith("#")))
    for command in ("parse words words -m whole --format text", "parse enhanced -m m.mco", "convert bare.conll"):
        assert run(*command.split(), "-o", "out.conllu").exit_code == 0
        validate("out.conllu")
    assert "# text = Open the box carefully" in (folder / "out.conllu").read_text()


def test_shards_of_text_number_their_sentences_as_one_run_does(run, folder):
    (folder / "words").write_text("a b\n\nc\n" * 50)
    (folder / "untagged").write_text(blanked(TRAIN.read_text(), 2, 3, 4, 5))
    run("malt", "train", "untagged", "-c", "fast", "-m", "forms")
    command = ["parse", "words", "words", "-m", "forms", "--format", "text"]
    whole = run(*command).stdout
    assert "# sent_id = 2-150\n" in whole
    assert "".join(run(*command, "--shard", f"{i}/5").stdout for i in range(1, 6)) == whole
