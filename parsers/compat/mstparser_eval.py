"""MSTParser's `eval`: every token counts, and labels are compared whole."""

import numpy as np

from arcwise.evaluation.annotation import Annotation, AnnotationReader, Flags
from arcwise.progress import Progress
from arcwise.treebank import FormatName, ReadOptions

NUMBER = "<num>"  # what the Java program writes for a numeric form


def evaluation_lines(gold_file: str, system_file: str, format: FormatName, progress: Progress) -> list[str]:
    reader = AnnotationReader(ReadOptions(format=format))
    gold, system = reader.read(gold_file, is_gold=True), reader.read(system_file, is_gold=False)
    _require_same_sentences(gold, system)

    def accuracies(kind: str, is_right: Flags) -> list[str]:
        return [
            f"{kind} Accuracy: {java_fraction(float(is_right.mean()))}",
            f"{kind} Complete Correct: {java_fraction(float(gold.all_in_sentence(is_right).mean()))}",
        ]

    has_right_head = gold.heads == system.heads
    lines = ["EVALUATION PERFORMANCE:", f"Tokens: {gold.n_words}", f"Correct: {has_right_head.sum()}"]
    lines += accuracies("Unlabeled", has_right_head)
    if _has_labels(gold):
        if not _has_labels(system):
            progress.warn(f"{gold.file} has labels, but {system.file} has none")
        lines += accuracies("Labeled", has_right_head & (gold.labels.codes == system.labels.codes))
    return lines


def java_fraction(value: float) -> str:
    """A number from 0 to 1, as Java's Double.toString writes it."""
    if value == 0 or value >= 0.001:
        return repr(value)
    return np.format_float_scientific(value, trim="0", exp_digits=1).upper()


def _has_labels(file: Annotation) -> bool:
    return bool(file.labels.where("_".__ne__).any())


def _require_same_sentences(gold: Annotation, system: Annotation) -> None:
    remedy = "gold-file: and output-file: must hold the same sentences"
    n_shared = min(gold.n_sentences, system.n_sentences)
    if len(uneven := np.flatnonzero(gold.lengths[:n_shared] != system.lengths[:n_shared])):
        sentence = int(uneven[0])
        word = int(gold.starts[sentence])
        lengths = f"{system.lengths[sentence]} words here, {gold.lengths[sentence]} at {gold.place(word)}"
        raise system.error(word, f"Lengths do not match on sentence {sentence + 1} ({lengths}); {remedy}")
    if gold.n_sentences != system.n_sentences:
        longer, shorter = (gold, system) if gold.n_sentences > n_shared else (system, gold)
        raise longer.error(shorter.n_words, f"this sentence comes after the end of {shorter.file}; {remedy}")
    if len(others := np.flatnonzero((gold.forms.codes != system.forms.codes) & system.forms.where(NUMBER.__ne__))):
        word = int(others[0])
        found, expected = (file.forms.strings[file.forms.codes[word]][:40] for file in (system, gold))
        raise system.error(word, f"the word {found!r} stands where {gold.place(word)} has {expected!r}; {remedy}")
