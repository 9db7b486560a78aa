"""What is measured: one row of the tables for each way to train."""

from typing import NamedTuple


class Row(NamedTuple):
    name: str
    train: str  # the arguments of `arcwise`, without the treebank and the model
    words: int = 4_000_000  # parsed to measure speed; a slow parser needs fewer


ROWS = [
    Row("malt", "malt train"),
    Row("malt:fast", "malt train -c fast"),
    Row("mst", "mst train"),
    Row("mst:fast", "mst train -c fast"),
]

TREEBANKS = ["en_ewt", "wo_wtb", "got_proiel", "ug_udt", "vi_vtb", "conllx_da"]
