from pathlib import Path

import numpy as np
import pytest

from arcwise._core.batch import Field
from arcwise._core.words import Attribute, hash_text
from arcwise.config import feature_sets
from arcwise.errors import UsageError
from arcwise.features import scopes
from arcwise.features.compiler import compile_templates
from arcwise.features.lexicon import Lexicon
from arcwise.features.templates import expand, include_sets
from arcwise.treebank import read_text, read_treebank

SAMPLE = Path(__file__).parent.parent / "data" / "sample-train.conllu"


def batch_of(*rows):
    return read_text("".join(f"{i}\t" + row.replace(" ", "\t") + "\n" for i, row in enumerate(rows, 1)))


def column(lexicon, batch, *key):
    index = lexicon.column(*key)
    words = lexicon.extract(batch)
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
        compile_templates([template], scopes.ARC, Lexicon.blank())


def test_forms_fold_case_and_digits_in_any_script():
    batch = batch_of(*(f"{form} _ X X _" for form in ["ÉTÉ", "été", "ete", "Жил12", "жил٣٤"]))
    a, b, c, d, e = column(Lexicon.blank(), batch, Field.FORM, Attribute.WHOLE)
    assert a == b != c
    assert d == e


def test_affixes_count_characters():
    batch = batch_of("þaþa _ X X _", "aþa _ X X _", "xþa _ X X _")
    a, b, c = column(Lexicon.blank(), batch, Field.FORM, Attribute.SUFFIX, 3)
    assert a == b != c


def test_single_attributes_with_and_without_names():
    batch = batch_of("a _ X X Case=Nom|Number=Sing", "b _ X X Abbr=Yes|Case=Nom", "c _ X X Case=Acc", "d _ X X sg|nom")
    a, b, c, d = column(Lexicon.blank(), batch, Field.FEATS, Attribute.FEATURE, hash_text("Case"))
    assert a == b != c != d == 0
    assert np.flatnonzero(column(Lexicon.blank(), batch, Field.FEATS, Attribute.FEATURE, hash_text("nom"))) == [3]


def test_an_unknown_tag_counts_as_missing():
    lexicon = Lexicon.collect(read_treebank(SAMPLE))
    batch = batch_of("a _ NOUN ZZZ _", "a _ NOUN _ _", "a _ NOUN NN _")
    unknown, empty, known = column(lexicon, batch, Field.XPOS, Attribute.WHOLE)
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
    lexicon = Lexicon.collect(read_treebank(SAMPLE))
    assert lexicon.extract(batch_of(*(f"w _ {tag} _ _" for tag in tags.split()))).untagged[0] == is_refused
