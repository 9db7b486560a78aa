"""Slow, obvious facts about trees, to hold the kernels to. A tree is the heads of words 1 to n."""

import itertools
from functools import cache

from hypothesis import strategies as st


def ancestors(heads, word):
    """Up to the root, or until a word repeats."""
    seen = []
    while word > 0 and (word := heads[word - 1]) not in seen:
        seen.append(word)
    return seen


def is_tree(heads, *, single_root=False):
    heads = list(heads)
    if not all(0 <= head <= len(heads) for head in heads) or (single_root and heads.count(0) != 1):
        return False
    reaches_root = {0}
    for word in range(1, len(heads) + 1):
        path = set()
        while word not in reaches_root:
            if word in path:
                return False
            path.add(word)
            word = heads[word - 1]
        reaches_root |= path
    return True


def crossings(arcs):
    spans = [sorted(arc) for arc in arcs]
    return [(i, j) for i, (a, b) in enumerate(spans) for j, (c, d) in enumerate(spans) if a < c < b < d]


def is_projective(heads):
    return not crossings((head, dep) for dep, head in enumerate(heads, 1))


@cache
def all_trees(n, *, single_root=False, projective=False):
    return [
        heads
        for heads in itertools.product(range(n + 1), repeat=n)
        if is_tree(heads, single_root=single_root) and (not projective or is_projective(heads))
    ]


@st.composite
def random_trees(draw, longest=25, *, single_root=True):
    order = draw(st.permutations(range(1, draw(st.integers(1, longest)) + 1)))
    heads = [0] * len(order)
    for place, word in enumerate(order[1:], 1):
        heads[word - 1] = draw(st.sampled_from([*order[:place], *[0] * (not single_root)]))
    return heads


def sentences(text):
    """The word lines of CoNLL text, split into fields."""
    blocks = ([line.split("\t") for line in block.split("\n")] for block in text.split("\n\n"))
    return [rows for block in blocks if (rows := [row for row in block if row[0].isdigit()])]


def heads_of(rows):
    return [int(row[6]) for row in rows]
