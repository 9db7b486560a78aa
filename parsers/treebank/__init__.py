"""The one reader and writer of CoNLL-U and CoNLL-X."""

from arcwise._core.batch import NO_HEAD, Batch, Field
from arcwise._core.writer import Column, Strings, render
from arcwise.treebank.blocks import Source, source_name
from arcwise.treebank.reader import ReadOptions, map_batches, read_batches, read_text, read_treebank
from arcwise.treebank.trees import NO_LABEL, Trees, read_trees

__all__ = [
    "NO_HEAD",
    "NO_LABEL",
    "Batch",
    "Column",
    "Field",
    "ReadOptions",
    "Source",
    "Strings",
    "Trees",
    "map_batches",
    "read_batches",
    "read_text",
    "read_treebank",
    "read_trees",
    "render",
    "source_name",
]
