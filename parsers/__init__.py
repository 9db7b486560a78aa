"""Fast transition-based and graph-based dependency parsing. docs/python.md describes this API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arcwise.ensemble.stacking import stack
    from arcwise.evaluation import evaluate
    from arcwise.model import Model, load
    from arcwise.tagger.model import load_tagger, train_tagger
    from arcwise.training import train

__version__ = "0.2.0"
__all__ = ["Model", "evaluate", "load", "load_tagger", "stack", "train", "train_tagger"]

_MODULES = {
    "Model": "model",
    "evaluate": "evaluation",
    "load": "model",
    "load_tagger": "tagger.model",
    "train_tagger": "tagger.model",
    "stack": "ensemble.stacking",
    "train": "training",
}


def __getattr__(name: str) -> object:
    """Imports on first use, so that a command loads only what it needs."""
    if name not in _MODULES:
        raise AttributeError(f"module 'arcwise' has no attribute '{name}'")
    return getattr(import_module(f"arcwise.{_MODULES[name]}"), name)
