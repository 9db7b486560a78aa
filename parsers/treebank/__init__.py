"""The one reader and writer of treebanks."""

from arcwise._core.text.batch import NO_HEAD, Batch, Field
from arcwise._core.text.writer import Column, Strings, render
from arcwise.treebank.blocks import Source, source_name
from arcwise.treebank.columns import ColumnNames, as_conllu, as_read
from arcwise.treebank.formats import FormatName, open_treebank
from arcwise.treebank.parses import Parse, Ranking, checked_cells
from arcwise.treebank.reader import (
    DEFAULT_OPTIONS,
    OWN_TEXT,
    ReadOptions,
    Sources,
    listed,
    map_batches,
    read_batches,
    read_text,
    read_treebank,
)
from arcwise.treebank.trees import NO_LABEL, Trees, error_at, read_trees, recoded, word_indices
