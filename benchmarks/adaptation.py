"""Measures the remedies for a new domain or language through the command line, and prints Markdown tables.

Models and figures are kept in WORK, and only what is missing there is computed. A cell never measured prints as a dash.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from xopen import xopen

from benchmarks.corpus import split_file
from benchmarks.process import measure

ARCWISE = (sys.executable, "-m", "arcwise")
N_ANNOTATED = 200
GENRE = "answers"
LANGUAGES = ("en_ewt", "got_proiel", "ug_udt", "vi_vtb", "wo_wtb")
SETTINGS = ("atis", "genre", "atis-predicted", "genre-predicted")
METHODS = {
    "source": "Source alone",
    "agreement": "`self-train`",
    "confidence": "`self-train --select confidence`",
    "all": "`self-train --select all`",
    "target": f"{N_ANNOTATED} target sentences alone",
    "concatenation": "Concatenation",
    "weighted": "`train --weights 1,10`",
    "fine-tune": "`fine-tune`",
    "interpolate": "`interpolate --dev`",
}


def read_sentences(path: Path) -> list[str]:
    with xopen(path, "rt", encoding="utf-8", threads=0) as file:
        return [block + "\n\n" for block in file.read().split("\n\n") if block.strip()]


def blanked(sentence: str, first_column: int) -> str:
    """Without the columns from this one to DEPS, and without empty nodes."""
    rows = [line.split("\t") for line in sentence.split("\n")]
    rows = [row for row in rows if len(row) < 10 or "." not in row[0]]
    return "\n".join(
        "\t".join(row[:first_column] + ["_"] * (9 - first_column) + row[9:] if len(row) == 10 else row) for row in rows
    )


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print("| " + " | ".join(map(str, row)) + " |")
    print()


def ask(*arguments: object) -> Any:
    return json.loads(subprocess.check_output([*ARCWISE, *map(str, arguments), "--json"]))


@dataclass
class Study:
    data: Path
    work: Path
    split: str
    results: dict[str, float]

    def file(self, treebank: str, split: str) -> Path:
        return split_file(self.data / treebank, split)

    def write(self, name: str, sentences: Iterable[str]) -> Path:
        path = self.work / f"{name}.conllu"
        path.write_text("".join(sentences), encoding="utf-8")
        return path

    def record(self, key: str, value: float) -> None:
        self.results[key] = value
        (self.work / "results.json").write_text(json.dumps(self.results, indent=1))
        print(f"{key}: {value:.2f}", file=sys.stderr)

    def cell(self, key: str, digits: int = 1) -> str:
        return f"{self.results[key]:.{digits}f}" if key in self.results else "-"

    def model(self, name: str, *command: object) -> Path:
        path = self.work / f"{name}.model"
        if not path.exists():
            threads = () if "interpolate" in command else ("--threads", 1)
            self.record(f"{name} seconds", measure(*ARCWISE, *command, "-m", path, *threads).cpu)
        return path

    def score(self, model: Path, name: str, gold: Path, *options: str) -> None:
        key, parsed = f"{model.stem} on {name}.{self.split}", self.work / "parsed.conllu"
        if key not in self.results:
            measure(*ARCWISE, "parse", gold, "-m", model, "-o", parsed, "--threads", 1, *options)
            self.record(key, ask("evaluate", gold, parsed)["systems"][0]["LAS"])

    def domain(self, setting: str, methods: Sequence[str]) -> None:
        domain, _, is_predicted = setting.partition("-")
        splits = ("train", "dev", self.split)
        source = self.file("en_ewt", "train")
        if domain == "atis":
            text, dev, test = (read_sentences(self.file("en_atis", split)) for split in splits)
        else:
            mark = f"sent_id = {GENRE}-"
            text, dev, test = ([s for s in read_sentences(self.file("en_ewt", split)) if mark in s] for split in splits)
            source = self.write("other-genres", (s for s in read_sentences(source) if mark not in s))
        unlabeled = self.write("unlabeled", (blanked(sentence, 2 if is_predicted else 6) for sentence in text))
        annotated = self.write("annotated", text[:: len(text) // N_ANNOTATED][:N_ANNOTATED])
        dev_file, gold = self.write("dev", dev), self.write("gold", test)
        train = ("malt", "train", *(["--tagger"] if is_predicted else []))
        base = self.model(f"{setting}.source", *train, source)
        partner = self.model(f"{domain}.mst", "mst", "train", source)
        target = self.model(f"{setting}.target", *train, annotated)
        self_train = ("adapt", "self-train", source, "--unlabeled", unlabeled, "--parser", base)
        commands: dict[str, tuple[object, ...]] = {
            "agreement": (*self_train, "--partner", partner),
            "confidence": (*self_train, "--partner", partner, "--select", "confidence"),
            "all": (*self_train, "--select", "all"),
            "concatenation": (*train, source, annotated),
            "weighted": (*train, source, annotated, "--weights", "1,10"),
            "fine-tune": ("adapt", "fine-tune", annotated, "--from", base),
            "interpolate": ("adapt", "interpolate", base, target, "--dev", dev_file),
        }
        for method in methods:
            model = self.model(f"{setting}.{method}", *commands.get(method, ()))
            self.score(model, "target", gold, *(["--retag"] if is_predicted else []))
            if setting == "atis":
                self.score(model, "en_ewt", self.file("en_ewt", self.split))

    def distillation(self) -> None:
        whole = self.file("en_ewt", "train")
        sentences = read_sentences(whole)
        quarter = self.write("quarter", sentences[::4])
        rest = self.write("unlabeled", (blanked(sentence, 6) for i, sentence in enumerate(sentences) if i % 4))
        alone = self.model("quarter.alone", "malt", "train", quarter)
        teacher = self.model("quarter.teacher", "stack", "train", quarter, "--base", "mst", "--guide", "malt")
        student = self.model(
            "quarter.student", "adapt", "self-train", quarter, "--unlabeled", rest, "--teacher", teacher
        )
        for model in (alone, teacher, student):
            self.score(model, "en_ewt", self.file("en_ewt", self.split))
            if (key := f"{model.stem} parsing") not in self.results:
                command = ("parse", *[rest] * 3, "-m", model, "-o", os.devnull, "--threads", 1)
                self.record(key, measure(*ARCWISE, *command, repeats=1 if model == teacher else 3).cpu)

    def transfer(self) -> None:
        files = {name: self.file(name, "train") for name in LANGUAGES}
        for target in LANGUAGES:
            others = [file for name, file in files.items() if name != target]
            models = [self.model(f"from.{name}", "malt", "train", files[name], "-c", "delexicalised") for name in files]
            for parser in ("malt", "mst"):
                models.append(self.model(f"{parser}.without.{target}", parser, "train", *others, "-c", "delexicalised"))
            for model in models:
                self.score(model, target, self.file(target, self.split))

    def print_tables(self) -> None:
        def las(model: str, data: str) -> str:
            return self.cell(f"{model} on {data}.{self.split}")

        print_table(
            ["Method", "en_atis", GENRE, "en_atis, predicted", f"{GENRE}, predicted", "Back on en_ewt", "Seconds"],
            (
                [
                    title,
                    *(las(f"{setting}.{method}", "target") for setting in SETTINGS),
                    las(f"atis.{method}", "en_ewt"),
                    self.cell(f"atis.{method} seconds"),
                ]
                for method, title in METHODS.items()
            ),
        )
        print_table(
            ["Model", "LAS", "Seconds to parse"],
            (
                [name, las(f"quarter.{name}", "en_ewt"), self.cell(f"quarter.{name} parsing", 2)]
                for name in ("alone", "teacher", "student")
            ),
        )
        rows = [[f"From {source}", *(las(f"from.{source}", name) for name in LANGUAGES)] for source in LANGUAGES]
        for parser in ("malt", "mst"):
            scores = (las(f"{parser}.without.{name}", name) for name in LANGUAGES)
            rows.append([f"From the other four, `{parser}`", *scores])
        facts = [ask("info", self.file(name, "train")) for name in LANGUAGES]
        orders = [fact["word order"] for fact in facts]
        for label in ("nsubj", "obj", "case", "amod", "nmod"):
            shares = (order["dependent before head, %"].get(label, "none") for order in orders)
            rows.append([f"`{label}` before its head, %", *shares])
        rows.append(["Non-projective arcs, %", *(order["non-projective arcs, %"] for order in orders)])
        rows += [
            [name[0].upper() + name[1:], *(f["morphology"][name] for f in facts)] for name in facts[0]["morphology"]
        ]
        print_table(["", *LANGUAGES], rows)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.adaptation", description=__doc__)
    add, parts = parser.add_argument, (*SETTINGS, "distillation", "transfer")
    add("--data", type=Path, default=os.environ.get("ARCWISE_TREEBANKS"), help="default: $ARCWISE_TREEBANKS")
    add("--work", type=Path, default="build/adaptation", help="for models and results (default: %(default)s)")
    add("--parts", nargs="*", choices=parts, default=list(parts), help="default: all; none just prints")
    add("--methods", nargs="+", choices=METHODS, default=list(METHODS), help="default: all")
    add("--split", choices=("dev", "test"), default="test", help="to score on (default: %(default)s)")
    options = parser.parse_args()
    if not (options.data and options.data.is_dir()):
        parser.error("--data or ARCWISE_TREEBANKS must name a folder of treebanks, such as FOLDER/en_ewt/train.conllu")
    options.work.mkdir(parents=True, exist_ok=True)
    saved = options.work / "results.json"
    study = Study(options.data, options.work, options.split, json.loads(saved.read_text()) if saved.exists() else {})
    for part in options.parts:
        if part in SETTINGS:
            study.domain(part, options.methods)
        else:
            getattr(study, part)()
    study.print_tables()


if __name__ == "__main__":
    main()
