import re
import subprocess
import sys
from pathlib import Path

DATA = Path(__file__).parent.parent / "data"
FILES = [DATA / f"sample-{part}.conllu" for part in ("train", "dev", "test")]


def test_sample_is_valid_universal_dependencies():
    validator = Path(sys.executable).with_name("udvalidate")
    result = subprocess.run([validator, "--lang", "en", *FILES], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    assert "PASSED" in result.stderr + result.stdout


def test_no_sentence_is_in_two_parts():
    texts = [text for file in FILES for text in re.findall(r"^# text = (.*)", file.read_text("utf-8"), re.MULTILINE)]
    assert len(set(texts)) == len(texts) > 100


def test_readme_counts_what_the_files_hold():
    for file in FILES:
        sentences = file.read_text("utf-8").strip().split("\n\n")
        trees = [
            [sorted(map(int, arc)) for arc in re.findall(r"^(\d+)\t(?:[^\t]+\t){5}(\d+)", sentence, re.MULTILINE)]
            for sentence in sentences
        ]
        n_crossing = sum(any(a < c < b < d for a, b in arcs for c, d in arcs) for arcs in trees)
        row = f"| `{file.name}` | {len(trees)} | {sum(map(len, trees))} | {n_crossing} |"
        assert row in (DATA / "README.md").read_text("utf-8")
