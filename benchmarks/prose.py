"""The measurements from running text."""

import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from benchmarks.corpus import split_file
from benchmarks.process import measure
from benchmarks.sections import ARCWISE, YARDSTICK, Bench, Results, scores

SPEED_WORDS = {"fast": 2_000_000, "default": 1_000_000, "neural": 1_000_000, "transformer": 50_000}
SPACY = ("env", "OPENBLAS_NUM_THREADS=1", sys.executable, Path(__file__).with_name("spacy_peer.py"))


def model_path(bench: Bench, preset: str, treebank: str) -> Path:
    return bench.work / f"pipeline-{preset}.{treebank}.model"


def train(bench: Bench, preset: str, treebank: str, threads: int = 1) -> float:
    """As `arcwise train ud:NAME` would. Returns the wall time."""
    files = [split_file(bench.data / treebank, split) for split in ("train", "dev")]
    options = "-c", preset, "-m", model_path(bench, preset, treebank), "--threads", threads
    return measure(ARCWISE, "train", files[0], "--dev", files[1], *options).wall


def prose_accuracy(bench: Bench) -> Results:
    def train_and_score(job: tuple[str, str]) -> tuple[dict[str, float], dict[str, float]]:
        gold, model = split_file(bench.data / job[1], "test"), model_path(bench, *job)
        if job[0] in SPEED_WORDS:
            train(bench, *job)
        text, parsed = (bench.scratch / f"{model.stem}.{suffix}" for suffix in ("txt", "conllu"))
        measure(ARCWISE, "convert", gold, "--to", "raw", "-o", text)
        measure(ARCWISE, "parse", text, "-m", model, "-o", parsed, "--threads", 1)
        from_text = scores(gold, parsed)
        measure(ARCWISE, "parse", gold, "--retag", "-m", model, "-o", parsed, "--threads", 1)
        return from_text, scores(gold, parsed)

    jobs = list(product(bench.presets, bench.prose_treebanks))
    with ThreadPoolExecutor(bench.jobs) as pool:
        for (preset, treebank), (figures, from_words) in zip(jobs, pool.map(train_and_score, jobs), strict=True):
            for metric in ("Tokens", "Sentences", "Words", "UPOS") * (preset == "default"):
                yield "From running text", metric, {treebank: figures[metric]}
            yield "From running text", f"LAS, {preset}", {treebank: figures["LAS"]}
            for metric in ("LAS", "UPOS", "UFeats", "Lemmas"):
                yield "From gold words", f"{metric}, {preset}", {treebank: from_words[metric]}


def prose_speed(bench: Bench) -> Results:
    treebank, peer = bench.speed_treebank, bench.work / f"pipeline.{bench.speed_treebank}.udpipe"
    for preset in bench.presets:
        if not model_path(bench, preset, treebank).exists():
            train(bench, preset, treebank)
    if not peer.exists():
        measure(*YARDSTICK, "train", split_file(bench.data / treebank, "dev"), peer, "pipeline")
    text = bench.scratch / "running.txt"

    def ours(preset: str, *command: str) -> tuple[object, ...]:
        return ARCWISE, *command, text, "-m", model_path(bench, preset, treebank), "-o", bench.output, "--threads", 1

    rows = {
        "tokenize apply": (4_000_000, ours(bench.presets[0], "tokenize", "apply")),
        **{preset: (SPEED_WORDS[preset.partition("-")[0]], ours(preset, "parse")) for preset in bench.presets},
        "UDPipe 1, tokenizer": (250_000, (*YARDSTICK, "parse", peer, text, bench.output, "tokenizer")),
        "UDPipe 1": (50_000, (*YARDSTICK, "parse", peer, text, bench.output, "pipeline")),
    }
    if find_spec("en_core_web_sm"):
        rows["spaCy"] = 200_000, (*SPACY, text, bench.output)
    else:
        print("spaCy is left out; it needs the package en_core_web_sm.", file=sys.stderr)
    yardstick = bench.yardstick_rate()
    for row, (words, command) in rows.items():
        corpus = bench.text(words)
        measure(ARCWISE, "convert", corpus.path, "--to", "raw", "-o", text)
        cost = measure(*command, repeats=bench.repeats)
        rate = corpus.n_words / cost.cpu
        figures: dict[str, float] = {
            "Words": corpus.n_words,
            "Words/s": round(rate),
            "UDPipe words/s": round(yardstick),
        }
        figures |= {"Times UDPipe": rate / yardstick, "Peak MB": round(cost.peak_mb)}
        yield f"Running text of {treebank}", row, figures


def prose_training(bench: Bench) -> Results:
    for preset in bench.presets:
        seconds = train(bench, preset, bench.speed_treebank, threads=2)
        size = model_path(bench, preset, bench.speed_treebank).stat().st_size / 1e6
        yield f"`arcwise train` on {bench.speed_treebank}", preset, {"Wall s, two threads": seconds, "Model MB": size}


SECTIONS = {section.__name__: section for section in (prose_accuracy, prose_speed, prose_training)}
