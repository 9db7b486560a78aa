"""Whether input is what a model was trained for: sentences to refuse, and files to warn of."""

import math
from collections import Counter
from collections.abc import Collection, Iterator

import numpy as np

from arcwise._core.scoring.words import Words
from arcwise.errors import DataError
from arcwise.features.lexicon import TAG_COLUMNS, WHOLE_FIELDS, Lexicon
from arcwise.pipeline import Doc
from arcwise.treebank import Batch, Field

GLUED = "glued sentences"  # in `Doc.counts`
# A column is reported below this part of its share in training. Genres differ widely in how many words have FEATS.
LEAST_PART = {"lemma": 0.8, "upos": 0.8, "xpos": 0.8, "feats": 0.5}
DEVIATIONS = 4.0  # and only if chance is this far from explaining it
STRANGE_TAGS = 0.03  # of the words, beyond twice what training leads one to expect
LEAST_KNOWN = 0.45  # of the forms that training leads one to expect to know
FEWEST_FORMS = 20  # to judge a language by
MOST_EXAMPLES = 5


def find_untaggable(lexicon: Lexicon, words: Words, batch: Batch) -> dict[int, DataError]:
    """The sentences that have no column of tags that the model can use."""
    sentences = np.flatnonzero(words.untagged & lexicon.needs_tags).tolist()
    return {sentence: batch.error(_explain(lexicon, batch.fields(sentence)), sentence) for sentence in sentences}


def _explain(lexicon: Lexicon, rows: list[list[str]]) -> str:
    found = {name: [row[WHOLE_FIELDS[name]] for row in rows if row[WHOLE_FIELDS[name]] != "_"] for name in TAG_COLUMNS}
    if not (both := list(dict.fromkeys(found["upos"] + found["xpos"]))):
        return "the model needs tags, and this sentence has none in UPOS or XPOS; tag it first, or train with --tagger"
    crossed = [tag in lexicon.tags[other] for name, other in (TAG_COLUMNS, TAG_COLUMNS[::-1]) for tag in found[name]]
    known = "; ".join(f"{name.upper()} such as {' '.join(tags[:5])}" for name, tags in lexicon.tags.items() if tags)
    if 2 * sum(crossed) > len(crossed) > 1:
        return f"the two tag columns look swapped; the model takes {known}. UPOS is column 4, and XPOS column 5"
    return (
        f"the model does not know most of this sentence's tags ({' '.join(both[:8])}); it was trained on "
        f"{known}. Use the same tag set in the same columns, or another model"
    )


def count_misfits(lexicon: Lexicon, words: Words, doc: Doc) -> dict[str, int]:
    """For `Doc.counts`. Some strange tags are among the keys, as examples."""
    counts = {"words": words.n_words, "sentences": words.n_sentences, GLUED: words.n_glued}
    for name, field in WHOLE_FIELDS.items():
        counts |= {f"empty {name}": int(words.n_empty[field]), f"unknown {name}": int(words.n_unknown[field])}
    for name in TAG_COLUMNS:
        if _has_strange_tags(lexicon, name, counts[f"unknown {name}"], words.n_words):
            known = {"_", *lexicon.tags[name]}
            tags = [tag for tag in doc.strings(WHOLE_FIELDS[name]).names if tag not in known]
            counts |= {f"{name}\t{tag}": 1 for tag in tags[:MOST_EXAMPLES]}
    return counts


def complaints(lexicon: Lexicon, counts: Counter[str], columns: Collection[Field]) -> Iterator[tuple[str, str]]:
    """Each of the columns that is amiss, and what to say of it."""
    n = counts["words"]
    for name in (name for name, field in WHOLE_FIELDS.items() if field in columns):
        n_unknown, n_empty = counts[f"unknown {name}"], counts[f"empty {name}"]
        if name == "form":
            expected, n_spelled = 1 - lexicon.novelty.get("form", 1), n - n_empty
            if n_spelled >= FEWEST_FORMS and _falls_short(n_spelled - n_unknown, n_spelled, expected, LEAST_KNOWN):
                yield name, f"{n_unknown / n_spelled:.0%} of the words are unknown; is this another language?"
        elif _has_strange_tags(lexicon, name, n_unknown, n):
            cause = f"{name.upper()} does not hold the model's tags for {n_unknown / n:.0%} of the words"
            strange = [key.partition("\t")[2] for key in counts if key.startswith(f"{name}\t")]
            found, usual = (" ".join(tags[:MOST_EXAMPLES]) for tags in (strange, lexicon.tags[name]))
            yield name, f"{cause} ({found}, where training had {usual} …), and counts as empty there"
        elif _falls_short(n - n_empty, n, share := lexicon.shares.get(name, 0), LEAST_PART[name]):
            cause = f"{name.upper()} is empty for {n_empty / n:.0%} of the words"
            yield (
                name,
                f"{cause}, but {'most' if share >= 0.5 else 'far more'} had it in training; expect lower accuracy",
            )


def _has_strange_tags(lexicon: Lexicon, name: str, n_unknown: int, n_words: int) -> bool:
    return name in lexicon.filled and n_unknown > max((STRANGE_TAGS + 2 * lexicon.novelty.get(name, 0)) * n_words, 1)


def _falls_short(count: int, n_words: int, share: float, least_part: float) -> bool:
    expected = n_words * share
    return count < least_part * expected and expected - count > DEVIATIONS * math.sqrt(expected * (1 - share))
