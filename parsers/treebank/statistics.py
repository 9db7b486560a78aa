"""What a treebank is like: its size, word order and morphology."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arcwise._core.text.batch import Batch, Field
from arcwise._core.trees.shapes import Forest
from arcwise.progress import SILENT, Progress
from arcwise.treebank.reader import DEFAULT_OPTIONS, ReadOptions, Sources, read_batches

FIRST_WORDS = 10_000  # distinct forms grow with a text's length, so they are counted in equally many words
ORDERED_LABELS = ("nsubj", "obj", "obl", "case", "amod", "nmod", "det", "aux")  # of UD, with any subtype


def describe_treebank(
    sources: Sources, options: ReadOptions = DEFAULT_OPTIONS, progress: Progress = SILENT
) -> dict[str, Any]:
    """Streams the files. A figure that the data has no annotation for is left out."""
    counts: Counter[str] = Counter()
    distinct: dict[Field, set[str]] = {Field.UPOS: set(), Field.XPOS: set(), Field.DEPREL: set()}
    forms: set[str] = set()
    longest = 0
    for batch in read_batches(sources, options):
        for error in batch.problems:
            progress.warn(f"skipped {error}")
        if not batch.n_words:
            continue
        if (n_wanted := FIRST_WORDS - counts["words"]) > 0:
            codes, names = batch.strings(Field.FORM)
            forms.update(names[code].lower() for code in np.unique(codes[:n_wanted]))
        for field, values in distinct.items():
            values.update(batch.strings(field)[1])
        longest = max(longest, int(np.diff(batch.starts).max()))
        counts.update(_count_words(batch) | _count_arcs(batch))

    def ratio(name: str, total: str, scale: int = 100) -> float | None:
        return round(scale * counts[name] / counts[total], 1 if scale > 1 else 2) if counts[total] else None

    facts = {
        "sentences": counts["sentences"],
        "words": counts["words"],
        "words per sentence": ratio("words", "sentences", 1),
        "longest sentence": longest,
        **{f"distinct {field.name}": len(values - {"_"}) for field, values in distinct.items()},
        "word order": {
            "mean arc length": ratio("length", "arcs", 1),
            "non-projective arcs, %": ratio("non-projective", "arcs"),
            "dependent before head, %": {
                "all": ratio("before", "arcs"),
                **{label: ratio(f"{label} before", label) for label in ORDERED_LABELS},
            },
        },
        "morphology": {
            f"distinct forms in the first {FIRST_WORDS:,} words": len(forms),
            "words with FEATS, %": ratio("with features", "words"),
            "features per word": ratio("features", "words", 1),
        },
    }
    return _without_gaps(facts)


def _count_words(batch: Batch) -> dict[str, int]:
    codes, cells = batch.strings(Field.FEATS)
    n_features = np.array([0 if cell == "_" else cell.count("|") + 1 for cell in cells])[codes]
    return {
        "sentences": batch.n_sentences,
        "words": batch.n_words,
        "features": int(n_features.sum()),
        "with features": int(np.count_nonzero(n_features)),
    }


def _count_arcs(batch: Batch) -> dict[str, int]:
    """Of the arcs between words."""
    own = batch.heads()
    is_arc = own > 0
    heads = np.where(is_arc, own - 1 + np.repeat(batch.starts[:-1], np.diff(batch.starts)), -1).astype(np.int32)
    offsets = heads - np.arange(batch.n_words)
    is_before = is_arc & (offsets > 0)
    masks: dict[str, NDArray[np.bool_]] = {
        "arcs": is_arc,
        "before": is_before,
        "non-projective": is_arc & (Forest(heads).degrees(1) > 0),
    }
    codes, names = batch.strings(Field.DEPREL)
    for label in ORDERED_LABELS:
        masks[label] = is_arc & np.array([name.partition(":")[0] == label for name in names])[codes]
        masks[f"{label} before"] = masks[label] & is_before
    return {"length": int(abs(offsets[is_arc]).sum())} | {name: int(mask.sum()) for name, mask in masks.items()}


def _without_gaps(facts: dict[str, Any]) -> dict[str, Any]:
    facts = {name: _without_gaps(value) if isinstance(value, dict) else value for name, value in facts.items()}
    return {name: value for name, value in facts.items() if value not in (None, {})}
