"""Fast transition-based and graph-based dependency parsing."""

__version__ = "0.1.0"
