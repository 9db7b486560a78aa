"""The measurements. Each section yields (table, row, figures) as it gets them."""

import json
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from benchmarks import corpus
from benchmarks.corpus import Corpus, split_file
from benchmarks.process import Cost, measure
from benchmarks.rows import Row

ARCWISE = Path(sys.executable).with_name("arcwise")
YARDSTICK = (sys.executable, Path(__file__).with_name("yardstick.py"))
# The variable is what the command line sets for itself.
COPY = ("env", "OPENBLAS_NUM_THREADS=1", sys.executable, Path(__file__).with_name("read_write.py"))
YARDSTICK_WORDS = 500_000
TAGGED_WORDS = 500_000
INPUT = object()  # stands for the input file in a command
STARTUP_REPEATS = 7  # times as many as other measurements, since each is so short

Results = Iterator[tuple[str, str, dict[str, float]]]


@dataclass
class Bench:
    data: Path
    work: Path  # keeps models between runs
    scratch: Path  # removed after the run
    rows: list[Row]
    treebanks: list[str]
    prose_treebanks: list[str]
    presets: list[str]  # of `arcwise train`
    speed_treebank: str
    yardstick: Path
    scale: float
    repeats: int
    jobs: int
    with_peer_tagger: bool
    _corpora: dict[tuple[int, bool], Corpus] = field(default_factory=dict)

    def model_path(self, row: Row, treebank: str) -> Path:
        return self.work / f"{row.name.replace(':', '-')}.{treebank}.model"

    def train(self, row: Row, treebank: str) -> Cost:
        source, model = split_file(self.data / treebank, "train"), self.model_path(row, treebank)
        return measure(ARCWISE, *shlex.split(row.train), source, "-m", model, "--threads", 1)

    def speed_model(self, row: Row) -> Path:
        """The model that the accuracy section last trained, or a new one."""
        path = self.model_path(row, self.speed_treebank)
        if not path.exists():
            self.train(row, self.speed_treebank)
        return path

    def text(self, words: float, *, keep_trees: bool = False) -> Corpus:
        n_words = round(words * self.scale)
        if (n_words, keep_trees) not in self._corpora:
            target = self.scratch / f"{n_words}-{'gold' if keep_trees else 'blank'}.conllu"
            made = corpus.repeat(self.data / self.speed_treebank, target, words=n_words, keep_trees=keep_trees)
            self._corpora[n_words, keep_trees] = made
        return self._corpora[n_words, keep_trees]

    @property
    def output(self) -> Path:
        return self.scratch / "output.conllu"

    def yardstick_rate(self) -> float:
        if not self.yardstick.exists():
            print("Training the yardstick, once; this takes some minutes.", file=sys.stderr)
            measure(*YARDSTICK, "train", split_file(self.data / self.speed_treebank, "train"), self.yardstick)
        text = self.text(YARDSTICK_WORDS)
        return (
            text.n_words
            / measure(*YARDSTICK, "parse", self.yardstick, text.path, self.output, repeats=self.repeats).cpu
        )

    def parse(self, row: Row, text: Corpus, *, threads: int = 1, repeats: int | None = None) -> Cost:
        command = (
            "parse",
            text.path,
            "-m",
            self.speed_model(row),
            "-o",
            self.output,
            "--threads",
            threads,
            *row.parse_options,
        )
        return measure(ARCWISE, *command, repeats=repeats or self.repeats)


def accuracy(bench: Bench) -> Results:
    def train_and_score(job: tuple[Row, str]) -> tuple[Cost, float]:
        row, treebank = job
        cost = bench.train(row, treebank)
        gold, model = split_file(bench.data / treebank, "test"), bench.model_path(row, treebank)
        parsed = bench.scratch / f"{model.stem}.conllu"
        measure(ARCWISE, "parse", gold, "-m", model, "-o", parsed, "--threads", 1, *row.parse_options)
        return cost, scores(gold, parsed)["LAS"]

    jobs = list(product(bench.rows, bench.treebanks))
    with ThreadPoolExecutor(bench.jobs) as pool:
        for (row, treebank), (cost, las) in zip(jobs, pool.map(train_and_score, jobs), strict=True):
            yield "Accuracy (LAS)", row.name, {treebank: las}
            if treebank == bench.speed_treebank:
                size = bench.model_path(row, treebank).stat().st_size / 1e6
                figures = {"CPU s": cost.cpu, "Peak MB": round(cost.peak_mb), "Model MB": size}
                yield f"Training on {treebank}", row.name, figures


def tagging(bench: Bench) -> Results:
    """Both taggers read only the forms of their input."""
    for treebank in bench.treebanks:
        train, gold = (split_file(bench.data / treebank, split) for split in ("train", "test"))
        ours, theirs = bench.work / f"tag.{treebank}.model", bench.work / f"tag.{treebank}.udpipe"
        text = corpus.repeat(
            bench.data / treebank, bench.scratch / "untagged.conllu", words=round(TAGGED_WORDS * bench.scale)
        )
        test = bench.scratch / "test.conllu"
        measure(ARCWISE, "convert", gold, "-o", test)
        measure(ARCWISE, "tag", "train", train, "-m", ours, "--threads", 1)
        if bench.with_peer_tagger and not theirs.exists():
            measure(*YARDSTICK, "train", train, theirs, "tagger")
        taggers: dict[str, tuple[object, ...]] = {
            "arcwise": (ARCWISE, "tag", "apply", "--retag", "-m", ours, "--threads", 1, "-o", bench.output, INPUT)
        }
        if theirs.exists():
            taggers["UDPipe"] = (*YARDSTICK, "parse", theirs, INPUT, bench.output, "tagger")
        for name, command in taggers.items():
            cost = measure(*(text.path if part is INPUT else part for part in command), repeats=bench.repeats)
            measure(*(test if part is INPUT else part for part in command))
            found = scores(gold, bench.output)
            figures = {metric: found[metric] for metric in ("UPOS", "XPOS", "UFeats", "Lemmas")}
            yield "Tagging", f"{treebank}, {name}", figures | {"Words/s": round(text.n_words / cost.cpu)}


def scores(gold: Path, system: Path) -> dict[str, float]:
    return dict(json.loads(subprocess.check_output([ARCWISE, "evaluate", gold, system, "--json"]))["systems"][0])


def speed(bench: Bench) -> Results:
    yardstick = bench.yardstick_rate()
    for row in bench.rows:
        text = bench.text(row.words)
        cost = bench.parse(row, text)
        rate = text.n_words / cost.cpu
        figures = {
            "Words": text.n_words,
            "Words/s": round(rate),
            "UDPipe words/s": round(yardstick),
            "Times UDPipe": rate / yardstick,
            "Peak MB": round(cost.peak_mb),
        }
        yield f"Parsing {bench.speed_treebank}", row.name, figures


def memory(bench: Bench) -> Results:
    for row in bench.rows:
        small, large = bench.text(row.words / 4), bench.text(row.words * 10 / 4)
        figures: dict[str, float] = {
            "Words": small.n_words,
            "Peak MB": round(bench.parse(row, small, repeats=1).peak_mb),
            "Peak MB, ten times the words": round(bench.parse(row, large, repeats=1).peak_mb),
        }
        yield "Memory as the input grows", row.name, figures


def threads(bench: Bench) -> Results:
    for row in bench.rows:
        one, two = (bench.parse(row, bench.text(row.words), threads=n).wall for n in (1, 2))
        yield "Threads (wall time)", row.name, {"One, s": one, "Two, s": two, "Speed-up": one / two}


def startup(bench: Bench) -> Results:
    text = corpus.repeat(bench.data / bench.speed_treebank, bench.scratch / "three.conllu", sentences=3)
    repeats = bench.repeats * STARTUP_REPEATS
    for row in bench.rows:
        ours = bench.parse(row, text, repeats=repeats).wall
        floor = measure(sys.executable, "-c", "import numpy, typer", repeats=repeats).wall
        figures = {"ms": round(1000 * ours), "`import numpy, typer`, ms": round(1000 * floor), "Ratio": ours / floor}
        yield "Parsing three sentences (wall time)", row.name, figures


def io(bench: Bench) -> Results:
    text = bench.text(4_000_000)
    cost = measure(*COPY, text.path, bench.output, repeats=bench.repeats)
    yield "Other jobs", "read and write", _throughput(text, cost)
    mapped = bench.scratch / "mapped.conllup"  # the same bytes, under names that need a map
    with mapped.open("wb") as target, text.path.open("rb") as source:  # a child's peak would include our own
        target.write(b"# global.columns = ID FORM UPOS LEMMA XPOS FEATS HEAD DEPREL DEPS MISC\n")
        shutil.copyfileobj(source, target)
    cost = measure(*COPY, mapped, bench.output, repeats=bench.repeats)
    yield "Other jobs", "read and write another layout", _throughput(text, cost)


def evaluate(bench: Bench) -> Results:
    gold = bench.text(1_000_000, keep_trees=True)
    bench.parse(bench.rows[0], gold, repeats=1)
    cost = measure(ARCWISE, "evaluate", gold.path, bench.output, "--json", repeats=bench.repeats)
    yield "Other jobs", "evaluate", _throughput(gold, cost)


def _throughput(text: Corpus, cost: Cost) -> dict[str, float]:
    rate = round(text.n_words / cost.cpu)
    return {"Words": text.n_words, "CPU s": cost.cpu, "Words/s": rate, "Peak MB": round(cost.peak_mb)}


SECTIONS: dict[str, Callable[[Bench], Results]] = {
    section.__name__: section for section in (accuracy, tagging, speed, memory, threads, startup, io, evaluate)
}
