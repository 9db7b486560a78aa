"""Time and memory of training and parsing at the usual size and at ten times that."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.corpus import repeat
from benchmarks.process import measure

USUAL_WORDS = {"train": 200_000, "parse": 1_000_000}


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("treebank", type=Path, help="a folder made by `arcwise download`")
    options.add_argument("--parser", default="malt:fast", help="malt or mst, with any :PRESET")
    arguments = options.parse_args()
    kind, _, preset = arguments.parser.partition(":")

    print("| Task | Words | CPU seconds | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        text = folder / "text.conllu"
        for task, usual in USUAL_WORDS.items():
            for times in (1, 10):
                corpus = repeat(arguments.treebank, text, words=usual * times, keep_trees=task == "train")
                if task == "train":
                    command = [kind, "train", text, "-c", preset or "default", "-m", folder / f"{times}.model"]
                else:
                    command = ["parse", text, "-m", folder / "1.model", "-o", folder / "parsed.conllu"]
                cost = measure(sys.executable, "-m", "arcwise", *command, "--threads", 1)
                print(f"| {task} | {corpus.n_words:,} | {cost.cpu:.1f} | {cost.peak_mb:.0f} |", flush=True)


if __name__ == "__main__":
    main()
