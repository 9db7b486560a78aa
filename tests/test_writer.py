from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from arcwise.treebank import Field, ReadOptions, Strings, read_text, render

INPUTS = Path(__file__).parent / "inputs"
ENHANCED = (INPUTS / "keep" / "range-and-empty-node.conllu").read_bytes()


def line(deps="_", misc="_", head=0):
    return f"1\tw\t_\tX\t_\t_\t{head}\troot\t{deps}\t{misc}\n\n"


def rewrite(text, **options):
    batch = read_text(text, "f", ReadOptions(skip_invalid=True))
    return render(batch, {Field.HEAD: batch.heads()}, **options).decode()


def slow_render(text, columns, keep_deps):
    lines, word = [], 0
    for original in text.split("\n"):
        cells = original.split("\t")
        if len(cells) == 10 and "-" not in cells[0]:
            if Field.HEAD in columns and not keep_deps:
                if "." in cells[0]:
                    continue
                cells[Field.DEPS] = "_"
            if cells[0].isdigit():
                for field, column in columns.items():
                    codes, names = column if isinstance(column, Strings) else (column, None)
                    code = codes[word]
                    cells[field] = "_" if code < 0 else str(code) if names is None else names[code] or "_"
                word += 1
        lines.append("\t".join(cells))
    return "\n".join(lines)


def codes(largest):
    return st.lists(st.integers(-1, largest), min_size=14, max_size=14).map(lambda values: np.array(values, np.int32))


NAMES = ["", "a", "b=c|d", "\u00e9" * 100]
COLUMNS = codes(120) | codes(2**31 - 1) | codes(len(NAMES) - 1).map(lambda values: Strings(values, NAMES))


@given(st.dictionaries(st.sampled_from(Field), COLUMNS), st.booleans())
def test_any_columns_are_replaced_as_by_the_slow_twin(columns, keep_deps):
    text = ENHANCED.decode() * 2
    assert render(read_text(text), columns, keep_deps=keep_deps).decode() == slow_render(text, columns, keep_deps)


@pytest.mark.parametrize("path", sorted(INPUTS.glob("keep/*")), ids=lambda path: path.name)
def test_nothing_else_changes(path):
    assert rewrite(path.read_bytes(), keep_deps=True).encode() == path.read_bytes()


def test_projective_heads_of_conllx_do_not_leak():
    assert rewrite(line("0", "ROOT")) == line()
    assert rewrite(line("0", "ROOT"), keep_deps=True) == line("0", "ROOT")
    assert rewrite(line("0:root", "A=1")) == line("_", "A=1")


@pytest.mark.parametrize(
    ("old", "value", "new"),
    [
        ("_", 0.9874, "HeadProb=0.987"),
        ("A=1", 0.9996, "A=1|HeadProb=1.000"),
        ("HeadProb=0.1|A=1|LabelProb=0.2", -123.05, "A=1|HeadProb=-123.050"),
        ("MyHeadProb=1", -0.0001, "MyHeadProb=1|HeadProb=0.000"),
        ("HeadProb=0.1", np.nan, "_"),
    ],
)
def test_misc_attributes(old, value, new):
    assert rewrite(line(misc=old), misc=[("HeadProb", np.array([value], np.float32))]) == line(misc=new)


@pytest.mark.parametrize("size", range(40, 70))
def test_stale_confidence_goes_with_its_tree(size):
    text = line(misc="x" * size + "|HeadProb=0.1")
    assert rewrite(text) == line(misc="x" * size)
    assert render(read_text(text), {Field.UPOS: Strings(np.zeros(1, np.int32), ["X"])}).decode() == text


def test_untouched_and_skipped_sentences():
    enhanced = line("0:root", "HeadProb=0.5")
    text = f"{enhanced}bad\n\n{enhanced}# end\n"
    assert rewrite(text, untouched=np.array([True, False])) == f"{enhanced}bad\n\n{line()}# end\n"


def test_repeats_with_comments():
    batch = read_text(f"# licence\n\n# a\n{line()}# b\n{line()}# end\n")
    text = render(batch, {Field.HEAD: np.arange(3)}, order=[0, 0, 1], comments=["# rank = 1", "rank = 2\nc", ""])
    assert text.decode() == (
        f"# licence\n# a\n# rank = 1\n{line()}# a\n# rank = 2\n# c\n{line(head=1)}# b\n{line(head=2)}# end\n"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        {"columns": {Field.HEAD: [0, 0]}},
        {"columns": {Field.DEPREL: Strings([1], ["a"])}},
        {"columns": {Field.DEPREL: Strings([0], ["a\tb"])}},
        {"columns": {10: [0]}},
        {"columns": {}, "order": [1]},
        {"columns": {}, "untouched": []},
        {"columns": {}, "comments": []},
        {"columns": {}, "misc": [("P", [])]},
    ],
)
def test_mismatched_arguments_are_refused(arguments):
    with pytest.raises((ValueError, IndexError)):
        render(read_text(line()), **arguments)
