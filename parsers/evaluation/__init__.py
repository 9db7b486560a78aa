"""Scores parses against gold trees, as the CoNLL-X and CoNLL 2018 shared tasks did."""

from arcwise.evaluation.comparison import Comparison
from arcwise.evaluation.files import compare, evaluate
from arcwise.evaluation.schemes import Scheme
from arcwise.evaluation.scores import Evaluation, Scores

__all__ = ["Comparison", "Evaluation", "Scheme", "Scores", "compare", "evaluate"]
