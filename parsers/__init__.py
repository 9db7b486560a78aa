"""Fast transition-based and graph-based dependency parsing. docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arcwise.adaptation.self_training import distil
    from arcwise.checking.ranking import check
    from arcwise.ensemble.stacking import stack
    from arcwise.ensemble.voting import vote
    from arcwise.evaluation.files import evaluate
    from arcwise.experiments.cross_validation import crossval
    from arcwise.experiments.tuning import tune
    from arcwise.models.model import Model, load, load_tagger
    from arcwise.pipeline.doc import Doc, read
    from arcwise.training.runs import train, train_tagger

__version__ = "0.2.0"
__all__ = [
    "Doc",
    "Model",
    "check",
    "crossval",
    "distil",
    "evaluate",
    "load",
    "load_tagger",
    "read",
    "stack",
    "train",
    "train_tagger",
    "tune",
    "vote",
]

_MODULES = {
    **dict.fromkeys(("Doc", "read"), "pipeline.doc"),
    **dict.fromkeys(("Model", "load", "load_tagger"), "models.model"),
    **dict.fromkeys(("train", "train_tagger"), "training.runs"),
    "check": "checking.ranking",
    "crossval": "experiments.cross_validation",
    "distil": "adaptation.self_training",
    "evaluate": "evaluation.files",
    "stack": "ensemble.stacking",
    "tune": "experiments.tuning",
    "vote": "ensemble.voting",
}


def __getattr__(name: str) -> object:
    """Imports on first use, so that a command loads only what it needs."""
    if name not in _MODULES:
        raise AttributeError(f"module 'arcwise' has no attribute '{name}'")
    return getattr(import_module(f"arcwise.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
