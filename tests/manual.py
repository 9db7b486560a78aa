"""Runs the examples of the README and docs on the sample treebank."""

import gzip
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from models import DATA, DEV, TEST, TRAIN, trained
from trees import sentences

import arcwise

ROOT = DATA.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NEURAL = re.compile(r"-c (neural|transformer)")  # test_docs_neural.py runs these blocks
# All that is left out: what installs, builds, downloads or benchmarks.
SKIPPED_LINE = re.compile(r"^(make|pip|python -m benchmarks|.*arcwise download (?!--list)).*\n", re.MULTILINE)
PLACEHOLDERS = {
    "features NAME": "features moves",
    "ud:en_ewt": "train.conllu",
    "--minutes 5": "--minutes 0.03",
    " --set encoder=FacebookAI/roberta-base": "",
    "-c transformer": "-c transformer --set encoder=encoder --set epochs=1",
    "-c neural": "-c neural --set epochs=1",
}

# The files that the examples take for granted.
COPIES = {
    TRAIN: "train.conllu train.conll a.conllu b.conllu.gz english.conllu en_ewt/train.conllu",
    DEV: "dev.conllu flights.conllu wolof.conllu en_ewt/dev.conllu",
    TEST: "test.conllu test.conll text.conllu text.conllu.gz tagged.conllu more.conllu.gz gothic.conllu "
    "flights-dev.conllu en_ewt/test.conllu",
}
MODELS = {"malt:fast": "my.model web.model", "mst:fast": "mst.model stack.model", "pipeline:fast": "en.model"}
PARSES = {
    ("malt:fast", TEST): "malt.conllu parsed.conllu",
    ("mst:fast", TEST): "mst.conllu mst.conllu.gz",
    ("malt", TEST): "other.conllu other.conllu.gz",
    ("malt:fast", DEV): "malt.dev",
    ("mst:fast", DEV): "mst.dev",
    ("malt", DEV): "other.dev",
}


def examples(page, *, neural=False):
    for language, code in FENCED.findall(page.read_text()):
        if language == "sh":
            code = SKIPPED_LINE.sub("", code.replace("\\\n", ""))
        if language in ("sh", "python") and code.strip() and bool(NEURAL.search(code)) == neural:
            for placeholder, value in PLACEHOLDERS.items():
                code = code.replace(placeholder, value)
            yield language, code


def name_of(page):
    return str(page.relative_to(ROOT))


def make_files(folder):
    shutil.copytree(DATA, folder / "data")
    (folder / "en_ewt").mkdir()
    for source, names in COPIES.items():
        for name in names.split():
            (folder / name).write_bytes((gzip.compress if name.endswith(".gz") else bytes)(source.read_bytes()))
    for spec, names in MODELS.items():
        for name in names.split():
            trained(spec).save(folder / name)
    for (spec, source), names in PARSES.items():
        for name in names.split():
            trained(spec).parse_files(source, folder / name)
    (folder / "words.txt").write_text("\n".join(" ".join(row[1] for row in s) for s in sentences(TEST.read_text())))
    story = (ROOT / "examples" / "story.txt").read_text()  # too short for two parsers to be sure to agree somewhere
    (folder / "story.txt").write_text(f"{story}\n{arcwise.read(TEST).text}")
    for name in "corpus.txt", "book.txt":
        (folder / name).write_text(story)
    (folder / "old.tab").write_text("Café\tNN\t0\troot\n", encoding="latin-1")
    return folder


def run_examples(page, folder, *, neural=False):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    environment["HOME"] = str(folder)
    for language, code in examples(page, neural=neural):
        command = ["bash", "-ec", code] if language == "sh" else [sys.executable, "-c", code]
        result = subprocess.run(
            command, cwd=folder, env=environment, input="", capture_output=True, text=True, timeout=300
        )
        # A failure early in a pipeline leaves no exit status.
        is_clean = not re.search(r"^(Traceback|arcwise: error|error:)", result.stderr, re.MULTILINE | re.IGNORECASE)
        assert result.returncode == 0 and is_clean, f"{code}\n{result.stderr}"
