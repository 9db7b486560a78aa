"""One graph model under each decoder: `python -m benchmarks.decoders TRAIN DEV`. Prints a Markdown table."""

import argparse
import time
from dataclasses import replace

import numpy as np

import arcwise
from arcwise.learning.scores import attachment_scores
from arcwise.mst.parser import MstParser
from arcwise.mst.search import USUAL_ITERATIONS, DecoderName
from arcwise.pipeline.doc import Doc
from arcwise.pipeline.stage import Request
from arcwise.treebank import Parse, read_trees

DECODERS: list[DecoderName] = ["ilp", "swap", "gibbs", "gibbs-marginals", "belief", "rerank"]
SETTINGS = ["global_parts=true", "sequences.features=[]", "calibrate=false"]  # every decoder can score these parts


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("train")
    options.add_argument("dev")
    options.add_argument("--sentences", type=int, default=200, help="of DEV, evenly spaced; ilp is slow")
    given = options.parse_args()
    parser = arcwise.train("mst", given.train, settings=SETTINGS, threads=1).stages[-1]
    assert isinstance(parser, MstParser)
    dev = read_trees(given.dev)
    gold = dev.select(np.unique(np.linspace(0, dev.batch.n_sentences - 1, given.sentences).astype(int)))
    words = parser.layout.extract(Doc(gold.batch))

    def tree_scores(parse: Parse) -> np.ndarray:
        ranking = parser.parse(words, Request(k_best=1), parse.heads).ranking
        assert ranking is not None
        return ranking.scores

    print(f"{words.n_sentences} sentences, {words.n_words} words\n")
    print("| Decoder | LAS | Words/s | Reaches `ilp`'s score |\n|---|--:|--:|--:|")
    for name in DECODERS:
        search = replace(parser.search, decoder=name, iterations=USUAL_ITERATIONS.get(name, 1))
        started = time.process_time()
        parse = replace(parser, search=search).parse(words)
        rate = words.n_words / (time.process_time() - started)
        if name == "ilp":
            optimum, n_proved = tree_scores(parse), parse.n_proved
        share = (tree_scores(parse) > optimum - 1e-3).mean()
        print(f"| `{name}` | {attachment_scores(gold, parse)['LAS']:.2f} | {rate:,.0f} | {share:.1%} |", flush=True)
    print(f"\nilp proved {n_proved} trees the best within its time limit.")


if __name__ == "__main__":
    main()
