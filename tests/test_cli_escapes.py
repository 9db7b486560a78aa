"""No text from a file, or a file's name, can act on the terminal."""

import json

import pytest
import yaml
from models import TEST, train, trained

from arcwise.cli import progress as display
from arcwise.system.escapes import visible_document

CODES = "\x1b]0;title\a\x9b2J\u202e"
SHOWN = r"\x1b]0;title\x07\x9b2J\u202e"


def is_harmless(text):
    return text.replace("\n", "").replace("\t", "").isprintable()


@pytest.fixture
def model(tmp_path):
    trained("malt:fast epochs=1").save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.parametrize("options", [[], ["--skip-invalid"]], ids=["error", "warning"])
def test_messages_spell_out_ids_and_file_names(run, model, tmp_path, options):
    (path := tmp_path / f"a{CODES}\n.conllu").write_text(f"{TEST.read_text()}# sent_id = b{CODES}\n1\tword\n\n")
    messages = run("parse", path, "-m", model, *options).stderr
    assert is_harmless(messages) and rf"a{SHOWN}\n.conllu" in messages and f"b{SHOWN}" in messages


def test_data_keeps_its_bytes(run, model):
    comment = f"# sent_id = {CODES}\n".encode()
    assert run("parse", "-m", model, input=comment + TEST.read_bytes()).stdout_bytes.startswith(comment)


def test_tables_and_drawings_spell_them_out(run, tmp_path):
    path = tmp_path / f"{CODES}.conllu"
    path.write_text(f"# sent_id = {CODES}\n1\t{CODES}\t_\t{CODES}\t_\t_\t0\t{CODES}\t_\t_\n\n")
    scoring = "evaluate", path, path, path, "--by", "all"
    for command in (("show", path), scoring, (*scoring, "--tsv")):
        result = run(*command)
        assert is_harmless(result.stdout + result.stderr) and SHOWN in result.stdout


def test_a_bar_and_the_lines_above_it_spell_them_out(capsys, monkeypatch):
    monkeypatch.setattr(display, "BAR_DELAY", 0)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    progress = display.BarProgress()
    progress.start(f"a{CODES}", 2, "words")
    progress.advance(1)
    progress.note(f"b{CODES}")
    progress.close()
    shown = capsys.readouterr().err
    assert f"a{SHOWN}" in shown and f"b{SHOWN}" in shown and "\x1b]" not in shown


def test_a_document_keeps_its_value():
    text = visible_document(json.dumps([f"é\\{CODES}"], ensure_ascii=False, indent=2))
    assert is_harmless(text) and "é" in text
    assert json.loads(text) == yaml.safe_load(text) == [f"é\\{CODES}"]


@pytest.mark.parametrize("options", [[], ["--json"]], ids=["yaml", "json"])
@pytest.mark.parametrize("label", [CODES, "a\u202e", "a\x85b"])
def test_info_spells_out_what_a_model_records(run, tmp_path, options, label):
    (path := tmp_path / "in").write_text(TEST.read_text().replace("\tpunct\t", f"\t{label}\t"))
    train("malt:fast epochs=1", path).save(tmp_path / "model")
    shown = run("info", tmp_path / "model", *options).stdout
    assert is_harmless(shown) and repr(label)[1:-1] in repr(yaml.safe_load(shown))
