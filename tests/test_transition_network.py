"""The transition parser with a network, on tiny models."""

import random

import numpy as np
import pytest
from models import TEST, TRAIN, count_refused, las, model_bytes, train, trained, word_salad
from trees import heads_of, is_tree, sentences

import arcwise
from arcwise.errors import UsageError
from arcwise.malt.systems import SYSTEMS
from arcwise.system import storage

pytest.importorskip("torch")

TINY = "malt:neural device=cpu network.embedding=32 network.hidden=32 network.layers=1 rate=0.02 updates=12 epochs=15"
BARE = "moves.pairs=[] moves.features=[] labels.pairs=[] labels.features=[]"
VARIANTS = [TINY, f"{TINY} system=arc-eager projectivize=head+path direction=right-to-left beam=2 {BARE}"]

variants = pytest.mark.parametrize("spec", VARIANTS)


def assert_trees(text):
    for rows in sentences(text):
        assert is_tree(heads_of(rows), single_root=True)
        assert all((row[6] == "0") == (row[7] == "root") and not set(row[7]) & set("|%") for row in rows)


@variants
def test_it_learns(spec):
    assert las(TRAIN.read_text(), trained(spec).parse(TRAIN.read_text())) > 80
    assert las(TEST.read_text(), trained(spec).parse(TEST.read_text())) > 65


@variants
def test_any_words_get_a_tree(spec):
    assert_trees(trained(spec).parse(word_salad([*range(1, 70), 3000])))
    assert trained(spec).parse("") == ""


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_system_learns_and_gives_trees(system):
    model = train(f"{TINY} system={system} epochs=5")
    assert las(TRAIN.read_text(), model.parse(TRAIN.read_text())) > 50
    assert_trees(model.parse(word_salad(range(1, 30))))


@variants
def test_a_saved_model_parses_the_same(spec, tmp_path):
    saved = model_bytes(trained(spec), tmp_path)
    loaded = arcwise.load(tmp_path / "saved.model")
    assert loaded.parse(word_salad(range(1, 40))) == trained(spec).parse(word_salad(range(1, 40)))
    assert model_bytes(loaded, tmp_path) == saved


def test_a_tree_depends_on_neither_neighbours_nor_threads():
    text = word_salad(random.Random(1).choices(range(1, 30), k=1200))
    whole = trained(TINY).parse(text, threads=1)
    assert trained(TINY).parse(text, threads=3) == whole
    assert whole.startswith("".join(trained(TINY).parse(block + "\n") for block in text.split("\n\n")[:50]))


def test_the_seed_decides_the_model(tmp_path):
    first, again, other = (model_bytes(train(f"{TINY} epochs=2", seed=seed), tmp_path) for seed in (1, 1, 2))
    assert first == again != other


def test_sentences_of_one_word_can_be_learned_from(tmp_path):
    (tmp_path / "short.conllu").write_text("1\tYes\tyes\tINTJ\t_\t_\t0\troot\t_\t_\n\n" * 300 + TEST.read_text())
    assert_trees(train(f"{TINY} epochs=2", tmp_path / "short.conllu").parse(TEST.read_text()))


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("moves.addresses=[]", "needs `addresses`"),
        ("moves.addresses=[h]", "no address 'h'"),
        ("labels.pairs=[h]", "`pairs` such as"),
        ("moves.features=[s0.upos|b0.upos]", "a single one"),
        ("allow_reduce=true", "does not apply"),
    ],
)
def test_bad_settings_are_refused(setting, message):
    with pytest.raises(UsageError, match=message):
        train(f"{TINY} {setting}")


def test_a_forged_model_is_refused_or_still_gives_trees(tmp_path):
    model_bytes(trained(TINY), tmp_path)
    component = storage.read(tmp_path / "saved.model")
    parser, n_refused = component.parts["parser"].parts["stage"], 0
    for part in (parser.parts[name] for name in ("move_model", "label_model", "labels")):
        changes = [
            (part.arrays, name, np.ascontiguousarray(wrong))
            for name, array in part.arrays.items()
            for wrong in (array[:-1], array[..., :-1], array * np.nan, array.astype(np.int8))
        ]
        for name, value in part.meta.items():
            changes += [(part.meta, name, wrong) for wrong in (None, -1, "x", [], [1], value[:1], value * 2)]
        n_refused += count_refused(component, changes, word_salad([1, 2, 9, 30]), tmp_path)
    assert n_refused > 50
