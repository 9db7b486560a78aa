"""Prints its table of docs/benchmarks.md: python -m benchmarks.induction TREEBANKS"""

import sys
import tempfile
from pathlib import Path

import numpy as np

import arcwise
from arcwise.evaluation import evaluate
from arcwise.induction import ccm

PRESETS = ("classic", "default")
COLUMNS = ("Adjacent word", "DMV classic", "DMV default", "Right-branching", "CCM classic", "CCM default")


def measure(train: Path, test: Path, scratch: Path) -> list[float]:
    for preset in PRESETS:
        arcwise.train("dmv", train, config=preset).parse_files(test, scratch / f"dmv-{preset}", threads=1)
        ccm.induce_brackets(train, scratch / f"ccm-{preset}", inputs=test, config=preset)
    outputs = [scratch / f"{model}-{preset}" for model in ("dmv", "ccm") for preset in PRESETS]
    *systems, left, right = evaluate(test, *outputs, scheme="ud", max_length=10, baselines=True).systems
    return [
        max(left["UAS"], right["UAS"]),
        *(system["UAS"] for system in systems[:2]),
        *(system["bracket_F1"] for system in (right, *systems[2:])),
    ]


def main(treebanks: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = {
            train.parent.name: measure(train, train.with_name(train.name.replace("train", "test")), Path(scratch))
            for train in sorted(treebanks.glob("*/train.conll*"))
        }
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    lines = [f"| Treebank | {' | '.join(COLUMNS)} |", "|---" * (len(COLUMNS) + 1) + "|"]
    lines += [f"| {name} | {' | '.join(f'{score:.1f}' for score in row)} |" for name, row in rows.items()]
    sys.stdout.write("\n".join(lines) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
