"""What is measured: one row of the tables for each way to train."""

from importlib.util import find_spec
from typing import NamedTuple

from arcwise.malt.systems import SYSTEMS


class Row(NamedTuple):
    name: str
    train: str  # the arguments of `arcwise`, without the treebank and the model
    words: int = 4_000_000  # parsed to measure speed; a slow parser needs fewer

    @property
    def parse_options(self) -> list[str]:
        """A model that tags is measured on words alone."""
        return ["--retag"] if "--tagger" in self.train or "transformer" in self.train else []


ROWS = [
    Row("malt", "malt train"),
    Row("malt:fast", "malt train -c fast"),
    Row("malt:accurate", "malt train -c accurate", 1_000_000),
    Row("malt:classic", "malt train -c classic"),
    Row("malt:tagger", "malt train --tagger", 2_000_000),
    Row("malt:neural", "malt train -c neural", 2_000_000),
    Row("mst", "mst train", 2_000_000),
    Row("mst:fast", "mst train -c fast"),
    Row("mst:accurate", "mst train -c accurate", 500_000),
    Row("mst:classic", "mst train -c classic", 2_000_000),
    Row("mst:neural", "mst train -c neural", 2_000_000),
    *(Row(name, f"malt train --set system={name}", 2_000_000) for name in SYSTEMS if name != "arc-eager"),
]
if find_spec("torch") is None:  # `make neural` installs it
    ROWS = [row for row in ROWS if not row.name.endswith(":neural")]

TREEBANKS = ["en_ewt", "wo_wtb", "got_proiel", "ug_udt", "vi_vtb", "conllx_da"]
PROSE_TREEBANKS = [*TREEBANKS[:5], "pt_dantestocks", "th_tud"]
