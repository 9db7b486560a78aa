"""Measures arcwise through its command line, and prints Markdown tables.

Figures accumulate in WORK/results.json, so a subset can be run again.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from benchmarks import experiments, prose, sections
from benchmarks.report import Report, cell
from benchmarks.rows import PROSE_TREEBANKS, ROWS, TREEBANKS

SECTIONS = sections.SECTIONS | prose.SECTIONS | experiments.SECTIONS


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    add = parser.add_argument
    rows = [row.name for row in ROWS]
    add("--data", type=Path, default=os.environ.get("ARCWISE_TREEBANKS"), help="default: $ARCWISE_TREEBANKS")
    add("--work", type=Path, default="build/benchmarks", help="for models and results (default: %(default)s)")
    add("--sections", nargs="*", choices=SECTIONS, default=list(SECTIONS), help="default: all; none just prints")
    add("--rows", nargs="+", choices=rows, default=rows, help="default: all")
    add(
        "--presets",
        nargs="+",
        default=["default", "fast"],
        metavar="NAME",
        help="of `arcwise train`; PRESET-NAME is a model of yours, WORK/pipeline-PRESET-NAME.TREEBANK.model",
    )
    add("--treebanks", nargs="+", metavar="NAME", help="for accuracy (default: those of docs/benchmarks.md)")
    add("--speed-treebank", default="en_ewt", metavar="NAME", help="for the rest (default: %(default)s)")
    add("--yardstick", type=Path, metavar="FILE", help="a UDPipe model (default: one trained once, kept in WORK)")
    add("--no-peer-tagger", action="store_true", help="do not train UDPipe's tagger, which takes long")
    add("--jobs", type=int, default=1, help="accuracy jobs at once (default: %(default)s)")
    add("--repeats", type=int, default=3, help="runs of which a time is the median (default: %(default)s)")
    add("--scale", type=float, default=1.0, help="multiplies the size of every timed input, for a quick trial")
    options = parser.parse_args()
    if options.sections and not (options.data and options.data.is_dir()):
        parser.error("--data or ARCWISE_TREEBANKS must name a folder of treebanks, such as FOLDER/en_ewt/train.conllu")
    if options.yardstick and not options.yardstick.is_file():
        parser.error(f"there is no file {options.yardstick}")
    if min(options.jobs, options.repeats, options.scale) <= 0:
        parser.error("--jobs, --repeats and --scale must be above zero")
    return options


def main() -> None:
    options = read_options()
    options.work.mkdir(parents=True, exist_ok=True)
    report = Report(options.work / "results.json")
    with tempfile.TemporaryDirectory(dir=options.work) as scratch:
        bench = sections.Bench(
            data=options.data,
            work=options.work,
            scratch=Path(scratch),
            rows=[row for row in ROWS if row.name in options.rows],
            treebanks=options.treebanks or TREEBANKS,
            prose_treebanks=options.treebanks or PROSE_TREEBANKS,
            presets=options.presets,
            speed_treebank=options.speed_treebank,
            yardstick=options.yardstick or options.work / f"{options.speed_treebank}.udpipe",
            scale=options.scale,
            repeats=options.repeats,
            jobs=options.jobs,
            with_peer_tagger=not options.no_peer_tagger,
        )
        for name, section in SECTIONS.items():
            for table, row, figures in section(bench) if name in options.sections else ():
                report.record(table, row, figures)
                shown = "; ".join(f"{column} {cell(value)}" for column, value in figures.items())
                print(f"{table}, {row}: {shown}", file=sys.stderr)
    print(report.markdown())


main()
