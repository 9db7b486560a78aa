"""The measurements of `check` and `tune`."""

import json
import subprocess
from statistics import fmean

from xopen import xopen

from benchmarks.corpus import split_file
from benchmarks.planting import plant
from benchmarks.process import measure
from benchmarks.sections import ARCWISE, Bench, Results, scores

SEEDS = (11, 12, 13)  # which no search has used


def checking(bench: Bench) -> Results:
    for treebank in bench.prose_treebanks:
        with xopen(split_file(bench.data / treebank, "train"), "rt", encoding="utf-8") as file:
            text, planted = plant(file.read())
        (source := bench.scratch / "planted.conllu").write_text(text, "utf-8")
        command = [str(part) for part in (ARCWISE, "check", source, "--json", "--top", len(planted), "--quiet")]
        suspects = json.loads(subprocess.check_output(command))["suspects"]
        share = sum((suspect["sentence"], suspect["word"]) in planted for suspect in suspects) / len(planted)
        yield "Finding errors", "Planted, %", {treebank: 100 * share}
        if treebank == bench.speed_treebank:
            yield "Finding errors", "Wall s", {treebank: measure(*command).wall}


def tuning(bench: Bench) -> Results:
    best, model = bench.scratch / "best.yaml", bench.scratch / "tuned.model"
    for treebank in bench.prose_treebanks:
        train, dev, test = (split_file(bench.data / treebank, split) for split in ("train", "dev", "test"))
        measure(ARCWISE, "tune", train, "--dev", dev, "--minutes", 5 * bench.scale, "--threads", 1, "-o", best)
        for row, config in ("`malt`", "default"), ("Tuned", best):
            found = []
            for seed in SEEDS:
                measure(ARCWISE, "malt", "train", train, "--dev", dev, "-c", config, "--seed", seed, "-m", model)
                measure(ARCWISE, "parse", test, "-m", model, "-o", bench.output)
                found.append(scores(test, bench.output)["LAS"])
            yield "Tuning (LAS)", row, {treebank: fmean(found)}
        (bench.work / f"best.{treebank}.yaml").write_text(best.read_text())


SECTIONS = {section.__name__: section for section in (checking, tuning)}
