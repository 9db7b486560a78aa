import random
from pathlib import Path

import numpy as np
import pytest

import arcwise
from arcwise._core.scoring.labeller import FEWEST_OUTPUTS, Labeller
from arcwise._core.scoring.weights import Learner
from arcwise._core.scoring.words import Attribute, hash_text
from arcwise._core.text.batch import Field
from arcwise.errors import UsageError
from arcwise.features import scopes
from arcwise.features.compiler import compile_templates
from arcwise.features.layout import Layout
from arcwise.features.lexicon import Lexicon
from arcwise.features.templates import expand, include_sets
from arcwise.pipeline.doc import Doc
from arcwise.system.config import feature_sets
from arcwise.treebank import read_text, read_treebank

SAMPLE = Path(__file__).parent.parent / "data" / "sample-train.conllu"


def batch_of(*rows):
    return read_text("".join(f"{i}\t" + row.replace(" ", "\t") + "\n" for i, row in enumerate(rows, 1)))


def column(layout, batch, *key):
    index = layout.column(*key)
    words = layout.extract(Doc(batch))
    return words.table[words.word_tokens(), index].tolist()


def test_alternatives_and_wildcards_expand():
    assert expand(["a.x | b.x  c.y", "a.x c.y"], 0, 0) == [("a.x", "c.y"), ("b.x", "c.y")]
    assert expand(["agree( a.feats[*], b.feats[*] )"], 2, 0) == [
        (f"agree(a.feats[#{i}],b.feats[#{i}])",) for i in range(2)
    ]
    assert len(expand(["a.feats[*] between(a,b,*)"], 2, 3)) == 6


def test_a_template_that_explodes_is_refused():
    with pytest.raises(UsageError, match="more than 4096"):
        expand([" ".join(["a|b|c|d"] * 30)], 0, 0)


@pytest.mark.parametrize("name", feature_sets())
def test_every_built_in_set_is_a_list_of_templates(name):
    assert all("." in template or "(" in template for template in include_sets([name]))


@pytest.mark.parametrize(
    ("template", "message"),
    [
        ("h.upso", "did you mean 'upos'"),
        ("s0.upos", "no address 's0' here"),
        ("h.ldep.upos", "needs a tree"),
        ("h.leftdep.upos", "did you mean 'ldep'"),
        ("distnace(h,d)", "did you mean 'distance'"),
        ("distance(h)", "takes 2 arguments"),
        ("h.upos upos", "neither ADDRESS.VALUE"),
    ],
)
def test_bad_templates_are_explained(template, message):
    with pytest.raises(UsageError, match=message):
        compile_templates([template], scopes.ARC, Layout(Lexicon.blank()))


def test_forms_fold_case_and_digits_in_any_script():
    batch = batch_of(*(f"{form} _ X X _" for form in ["ÉTÉ", "été", "ete", "Жил12", "жил٣٤"]))
    a, b, c, d, e = column(Layout(Lexicon.blank()), batch, Field.FORM, Attribute.WHOLE)
    assert a == b != c
    assert d == e


def test_affixes_count_characters():
    batch = batch_of("þaþa _ X X _", "aþa _ X X _", "xþa _ X X _")
    a, b, c = column(Layout(Lexicon.blank()), batch, Field.FORM, Attribute.SUFFIX, 3)
    assert a == b != c


def test_single_attributes_with_and_without_names():
    batch = batch_of("a _ X X Case=Nom|Number=Sing", "b _ X X Abbr=Yes|Case=Nom", "c _ X X Case=Acc", "d _ X X sg|nom")
    a, b, c, d = column(Layout(Lexicon.blank()), batch, Field.FEATS, Attribute.FEATURE, hash_text("Case"))
    assert a == b != c != d == 0
    assert np.flatnonzero(column(Layout(Lexicon.blank()), batch, Field.FEATS, Attribute.FEATURE, hash_text("nom"))) == [
        3
    ]


def test_an_unknown_tag_counts_as_missing():
    layout = Layout(Lexicon.collect(Doc(read_treebank(SAMPLE))))
    batch = batch_of("a _ NOUN ZZZ _", "a _ NOUN _ _", "a _ NOUN NN _")
    unknown, empty, known = column(layout, batch, Field.XPOS, Attribute.WHOLE)
    assert unknown == empty != known


@pytest.mark.parametrize(
    ("tags", "is_refused"),
    [
        ("_ _ _", True),
        ("A B C", True),
        ("A B B B NOUN", False),
        ("A B C NOUN VERB ADJ", False),
        ("A B C NOUN VERB NOUN NOUN", True),
        ("_ _ NOUN", False),
    ],
)
def test_when_a_tag_column_is_unusable(tags, is_refused):
    layout = Layout(Lexicon.collect(Doc(read_treebank(SAMPLE))))
    assert layout.extract(Doc(batch_of(*(f"w _ {tag} _ _" for tag in tags.split())))).untagged[0] == is_refused


def test_cuts_of_any_column():
    batch = batch_of("a _ X Nc.sg-é _", "a _ X .sg _", "a _ X é _")

    def cut(*cuts):
        return column(Layout(Lexicon.blank()), batch, Field.XPOS, Attribute.CUT, cuts)

    first, second, third = (cut((Attribute.PART, index, ".-")) for index in range(3))
    assert second[0] == first[1] != first[0]
    assert third[0] == first[2] == cut((Attribute.SUFFIX, 1, ""))[0]
    assert second[1] == second[2] != third[2]
    assert cut((Attribute.PREFIX, 5, ""), (Attribute.SUFFIX, 2, ""))[0] == second[0]


def test_the_parts_of_a_split_share_their_weights():
    _, templates = compile_templates(["d.feats:split"], scopes.ARC, Layout(Lexicon.blank()))
    assert len({seed for seed, _ in templates}) == 1
    assert len({atoms[0][0] for _, atoms in templates}) == 10


def random_tree(rng, n_words):
    order = [0, *rng.sample(range(1, n_words + 1), n_words)]
    return {word: rng.choice(order[bool(i) : i + 1]) for i, word in enumerate(order[1:])}


def below(heads, word):
    return [found for dep in heads if heads[dep] == word for found in (dep, *below(heads, dep))]


def siblings(heads, word):
    return [dep for dep in heads if heads[dep] == heads[word] and (dep < heads[dep]) == (word < heads[word])]


def loose(heads, word):
    low, high = sorted((word, heads[word] or len(heads) + 1))
    return [between for between in range(low + 1, high) if not low <= heads[between] <= high]


TWINS = {
    "d.lsib.position": lambda t, d: max((s for s in siblings(t, d) if s < d), default=-1),
    "d.rsib.position": lambda t, d: min((s for s in siblings(t, d) if s > d), default=-1),
    "d.ldesc.position": lambda t, d: min([d, *below(t, d)]),
    "d.rdesc.position": lambda t, d: max([d, *below(t, d)]),
    "d.pldesc.position": lambda t, d: min(below(t, d), default=-1),
    "h.prdesc.position": lambda t, d: max(below(t, t[d])),
    "d+1.anc.position": lambda t, d: 0 if d + 1 in t else -1,
    "h.panc.position": lambda t, d: 0 if t[d] else -1,
    "l1.position": lambda t, d: [*loose(t, d), -1, -1][1],
    "r0.position": lambda t, d: [-1, *loose(t, d)][-1],
    "d.via_feats.position": lambda t, d: 2 * t[d] if 2 * t[d] <= len(t) else -1,
    "exists(d.ldep)": lambda t, d: any(t[dep] == d for dep in range(1, d)),
    "arc(d,d+1)": lambda t, d: 2 * (t[d] == d + 1) + (t.get(d + 1) == d),
    "gap(h,d,2,5)": lambda t, d: (abs(t[d] - d) >= 2) + (abs(t[d] - d) >= 5) if t[d] else -1,
    "bins(d.valency,1,3)": lambda t, d: sum(list(t.values()).count(d) >= bound for bound in (1, 3)),
}


@pytest.mark.parametrize("atom", TWINS)
def test_an_atom_agrees_with_its_slow_twin(atom):
    """A labeller with this one feature can be right about every word only if the atom tells the twin's value."""
    rng = random.Random(0)
    trees = [random_tree(rng, rng.randint(1, 10)) for _ in range(200)]
    batch = read_text("".join("".join(f"{d}\tw\t_\tX\tX\t{2 * t[d]}\n" for d in sorted(t)) + "\n" for t in trees))
    heads = np.array([tree[dep] for tree in trees for dep in sorted(tree)], np.int32)
    expected = np.array([TWINS[atom](tree, dep) + 1 for tree in trees for dep in sorted(tree)], np.int32)
    layout = Layout(Lexicon.blank())
    learner = Learner(*compile_templates([atom], scopes.TREE_LABEL, layout), FEWEST_OUTPUTS + 12, 20, 0)
    labeller = Labeller(learner, list("abcdefghijkl"), [True] * 12, [True] * 12, 1)
    data = layout.extract(Doc(batch)), heads, np.arange(len(trees), dtype=np.int32)
    labeller.label_trees(*data, expected)
    assert len(set(expected)) > 1
    assert labeller.label_trees(*data).tolist() == expected.tolist()


def test_an_empty_alternative_is_refused():
    with pytest.raises(UsageError, match="a value on each side"):
        arcwise.train("malt", "unread", settings={"moves.features": ["|s0.form"]})
