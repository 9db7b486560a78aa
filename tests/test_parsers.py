"""One contract for every parser: the promises of the README."""

import random
import re

import numpy as np
import pytest
from models import (
    DEV,
    INPUTS,
    TEST,
    TRAIN,
    Messages,
    blanked,
    count_refused,
    las,
    model_bytes,
    syntax,
    train,
    trained,
    with_columns,
    word_salad,
)
from trees import heads_of, is_projective, is_tree, sentences

import arcwise
from arcwise._core.scoring.weights import use_vector_path, vector_paths
from arcwise.errors import DataError, UsageError
from arcwise.malt.systems import SYSTEMS
from arcwise.system import storage

PARSERS = [
    "malt",
    "malt:fast",
    "malt:classic",
    "malt:accurate beam=4",
    "malt:fast beam=40 epochs=8",
    "malt:fast system=2-planar direction=right-to-left",
    "mst",
    "mst:fast",
    "mst decoder=eisner",
    "mst:fast decoder=chu-liu-edmonds",
    "mst:accurate",
    "mst global_parts=true decoder=gibbs epochs=4 unique_labels=auto",
    "mst global_parts=true decoder=rerank iterations=5 epochs=8",
    "mst:classic k_best=3",
    "mst decoder=dual iterations=20",
]
KINDS = ["malt", "mst"]

every_parser = pytest.mark.parametrize("spec", PARSERS)
both_kinds = pytest.mark.parametrize("spec", KINDS)


@every_parser
def test_it_learns(spec):
    assert las(TRAIN.read_text(), trained(spec).parse(TRAIN.read_text())) > 93
    assert las(TEST.read_text(), trained(spec).parse(TEST.read_text())) > 65


@every_parser
def test_any_words_get_a_tree_with_one_root_and_fitting_labels(spec):
    parsed = sentences(trained(spec).parse(word_salad([*range(1, 70), 500, 10_000])))
    assert len(parsed) == 71
    for rows in parsed:
        assert is_tree(heads_of(rows), single_root=True)
        assert all((row[6] == "0") == (row[7] == "root") for row in rows)


@every_parser
def test_the_old_syntax_is_never_read(spec):
    assert trained(spec).parse(TEST.read_text()) == trained(spec).parse(blanked(TEST.read_text(), 6, 7, 8))


@every_parser
def test_a_saved_model_parses_the_same(spec, tmp_path):
    saved = model_bytes(trained(spec), tmp_path)
    loaded = arcwise.load(tmp_path / "saved.model")
    assert loaded.parse(word_salad(range(1, 40))) == trained(spec).parse(word_salad(range(1, 40)))
    assert model_bytes(loaded, tmp_path) == saved


@every_parser
def test_a_tree_depends_on_neither_neighbours_nor_threads(spec):
    text = word_salad(random.Random(1).choices(range(1, 30), k=1200))
    whole = trained(spec).parse(text, threads=1)
    assert trained(spec).parse(text, threads=3) == whole
    singly = "".join(trained(spec).parse(block + "\n") for block in text.split("\n\n")[:50])
    assert whole.startswith(singly)


@every_parser
def test_threads_and_vector_instructions_leave_the_model_the_same(spec, tmp_path):
    results = set()
    try:
        for threads, path in enumerate([*vector_paths(), "portable"], 1):
            use_vector_path(path)
            model = train(f"{spec} epochs=2", threads=threads)
            results.add((model_bytes(model, tmp_path), model.parse(TEST.read_text())))
    finally:
        use_vector_path(vector_paths()[-1])
    assert len(results) == 1
    assert model_bytes(train(f"{spec} epochs=2", seed=2), tmp_path) != results.pop()[0]


@pytest.mark.parametrize("beam", [1, 3])
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_learns_and_gives_trees(system, beam):
    model = train(f"malt system={system} beam={beam} epochs=12")
    assert las(TRAIN.read_text(), model.parse(TRAIN.read_text())) > 85
    for rows in sentences(model.parse(word_salad([*range(1, 40), 2000]))):
        assert is_tree(heads_of(rows), single_root=True)
        assert all((row[6] == "0") == (row[7] == "root") and not set(row[7]) & set("|%") for row in rows)


def test_one_label_for_every_root():
    parsed = train("malt:fast root_label=TOP").parse(TEST.read_text())
    assert all((head == "0") == (label == "TOP") for rows in syntax(parsed) for head, label in rows)


@pytest.mark.parametrize(
    "spec",
    [
        "malt",
        "malt system=arc-eager projectivize=head+path",
        "malt system=covington",
        "mst",
        "mst:fast decoder=chu-liu-edmonds",
    ],
)
def test_crossing_arcs_are_learned(spec):
    assert any(not is_projective(heads_of(rows)) for rows in sentences(trained(spec).parse(TRAIN.read_text())))


@both_kinds
def test_several_roots_and_any_label_names(spec, tmp_path):
    def change(row):
        return [*row[:6], *(["0", "PUNC"] if row[7] == "punct" else [row[6], row[7].upper()]), *row[8:]]

    text = with_columns(TRAIN.read_text(), change)
    (tmp_path / "forest.conll").write_text(text)
    messages = Messages()
    assert las(text, train(spec, tmp_path / "forest.conll", progress=messages).parse(text)) > 88
    assert any("several roots" in note for note in messages.notes)
    forced = train(f"{spec} single_root=true", tmp_path / "forest.conll").parse(text)
    assert all(is_tree(heads_of(rows), single_root=True) for rows in sentences(forced))


@both_kinds
def test_dev_data_picks_the_best_epoch(spec, tmp_path):
    messages = Messages()
    train(spec, dev=DEV, progress=messages).parse_files(DEV, tmp_path / "out.conllu")
    best = max(figures["LAS"] for figures in messages.epochs if figures)
    assert arcwise.evaluate(DEV, tmp_path / "out.conllu").systems[0]["LAS"] == pytest.approx(best)


@both_kinds
@pytest.mark.parametrize(("field", "name"), [(2, "LEMMA"), (3, "UPOS"), (4, "XPOS"), (5, "FEATS")])
def test_a_missing_column_is_reported_and_costs_little(spec, field, name, tmp_path):
    (tmp_path / "in.conllu").write_text(blanked(TRAIN.read_text(), field))
    messages = Messages()
    trained(spec).parse_files(tmp_path / "in.conllu", tmp_path / "out.conllu", progress=messages)
    assert [warning.split()[:2] for warning in messages.warnings] == [[f"{tmp_path}/in.conllu:", name]]
    assert las(TRAIN.read_text(), (tmp_path / "out.conllu").read_text()) > 75


@both_kinds
def test_a_foreign_tag_set_is_refused_or_passed_through(spec):
    clean = (INPUTS / "clean.conllu").read_text()
    foreign = with_columns(clean, lambda row: [*row[:3], row[3].lower(), row[4].lower() + "?", *row[5:]])
    with pytest.raises(DataError, match=r"sentence s1, line \d: the model does not know most .*det noun verb"):
        trained(spec).parse(foreign)
    assert trained(spec).parse(foreign + clean, skip_invalid=True) == foreign + trained(spec).parse(clean)


@both_kinds
def test_a_treebank_without_tags_gives_a_model_that_needs_none(spec, tmp_path):
    text = blanked(TRAIN.read_text(), 2, 3, 4, 5)
    (tmp_path / "words.conllu").write_text(text)
    assert las(text, train(spec, tmp_path / "words.conllu").parse(text)) > 80


@both_kinds
def test_hundreds_of_labels(spec, tmp_path):
    text = with_columns(TRAIN.read_text(), lambda row: [*row[:7], f"{row[7]}:{row[2][:2]}", *row[8:]])
    (tmp_path / "wide.conllu").write_text(text)
    assert len({label for rows in syntax(text) for _, label in rows}) > 256
    assert las(text, train(spec, tmp_path / "wide.conllu").parse(text)) > 75


@both_kinds
@pytest.mark.parametrize("path", sorted((INPUTS / "same").iterdir()), ids=lambda path: path.name)
def test_untidy_files_parse_and_train_like_the_clean_one(spec, path, tmp_path):
    trained(spec).parse_files(path, tmp_path / "out")
    assert syntax((tmp_path / "out").read_text()) == syntax(trained(spec).parse((INPUTS / "clean.conllu").read_text()))
    if path.name not in ("dummy-heads.conll", "six-columns.conll", "unparsed.conllu"):
        assert model_bytes(train(spec, path), tmp_path) == model_bytes(trained(spec, INPUTS / "clean.conllu"), tmp_path)


@both_kinds
@pytest.mark.parametrize("path", sorted((INPUTS / "keep").iterdir()), ids=lambda path: path.name)
def test_only_the_syntax_changes(spec, path):
    def outside_syntax(text):
        return [row[:6] + row[9:] for row in (line.split("\t") for line in text.split("\n"))]

    text = path.read_text()
    assert outside_syntax(trained(spec).parse(text, keep_deps=True)) == outside_syntax(text)
    assert outside_syntax(trained(spec).parse(text)) == outside_syntax(re.sub(r"(?m)^\d+\.\d+\t.*\n", "", text))


@pytest.mark.parametrize("path", sorted((INPUTS / "refuse").iterdir()), ids=lambda path: path.name)
def test_bad_files_are_refused_by_name_and_leave_no_output(run, path, tmp_path):
    trained("malt").save(tmp_path / "model")
    if path.name.startswith("train"):
        result = run("mst", "train", path, "-m", tmp_path / "out")
    else:
        result = run("parse", path, "-m", tmp_path / "model", "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert path.name in result.stderr
    assert [file.name for file in tmp_path.iterdir()] == ["model"]


def test_parsing_never_replaces_a_model(tmp_path):
    saved = model_bytes(trained("malt"), tmp_path)
    with pytest.raises(UsageError, match="is an arcwise model"):
        trained("malt").parse_files(TEST, tmp_path / "saved.model")
    assert (tmp_path / "saved.model").read_bytes() == saved


def components(component):
    yield component
    for part in component.parts.values():
        yield from components(part)


@every_parser
def test_a_forged_model_is_refused_or_still_gives_trees(spec, tmp_path):
    """The checksum is right, so only the loader's own checks stand between these values and the kernels."""
    model_bytes(trained(spec), tmp_path)
    component = storage.read(tmp_path / "saved.model")
    text, n_refused = word_salad([1, 2, 9, 30]), 0
    for part in components(component.parts["parser"].parts["stage"]):
        changes = [(part.arrays, name, array[:-3]) for name, array in part.arrays.items()]
        changes += [(part.arrays, name, array.astype(np.float32)) for name, array in part.arrays.items()]
        for name, value in part.meta.items():
            shorter = [value[:1], value * 2] if isinstance(value, list) else []
            changes += [(part.meta, name, wrong) for wrong in [None, -1, 1e38, float("nan"), "x", [], *shorter]]
        n_refused += count_refused(component, changes, text, tmp_path)
    assert n_refused > 20


@pytest.mark.parametrize(("spec", "least"), [("malt", 82), ("mst:fast", 81)])
def test_accuracy_on_real_data(spec, least, treebanks, tmp_path):
    (dev,) = (treebanks / "wo_wtb").glob("dev.*")
    train(spec, next((treebanks / "wo_wtb").glob("train.*"))).parse_files(dev, tmp_path / "out.conllu")
    assert arcwise.evaluate(dev, tmp_path / "out.conllu").systems[0]["LAS"] > least
