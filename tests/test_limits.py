"""Input past each limit of docs/commands.md is refused, and input within them is handled, by a process that has little
memory and CPU time."""

import gzip
import random
import resource
import subprocess
import sys

import pytest
from models import TRAIN, trained, word_salad
from trees import heads_of, is_tree, sentences

from arcwise.malt.systems import SYSTEMS

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")

MB = 1 << 20
MEMORY_CAP = 512 * MB
CPU_CAP = 20  # seconds; it only ends a run that would go on and on
WORD = b"1\tword\tword\tNOUN\tNN\t_\t0\troot\t_\t_\n"


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_CAP, CPU_CAP))


@pytest.fixture
def capped(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")  # each of its threads reserves memory
    trained("malt:fast").save("model")

    def run(*arguments):
        command = [sys.executable, "-m", "arcwise", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, timeout=120)

    return run


def assert_refused(result, status, cause):
    assert (result.returncode, cause in result.stderr) == (status, True), result.stderr[-1000:]
    assert len(result.stderr) < 2000


def parse(capped, *arguments):
    return capped("parse", *arguments, "-m", "model", "--threads", 2)


def train(capped, data, *arguments):
    return capped("malt", "train", data, "-m", "new.model", "-c", "fast", "--threads", 2, *arguments)


def test_words_in_a_sentence(capped, tmp_path):
    (tmp_path / "fits").write_text(word_salad([10_000]))
    (tmp_path / "long").write_text(word_salad([10_001]))
    assert [len(rows) for rows in sentences(parse(capped, "fits").stdout)] == [10_000]
    assert_refused(parse(capped, "long"), 1, "more than 10,000 words")


def tangled_tree(n):
    """One sentence in which each word hangs from any word, so that arcs are long and cross."""
    chance, rows = random.Random(0), sentences(word_salad([n]))[0]
    order = chance.sample(range(1, n + 1), n)
    heads = {word: order[chance.randrange(i)] if i else 0 for i, word in enumerate(order)}
    return "".join("\t".join([*row[:6], str(heads[i]), "dep", "_", "_\n"]) for i, row in enumerate(rows, 1)) + "\n"


@pytest.mark.parametrize(
    ("system", "beam"), [*((name, 1) for name in SYSTEMS), ("covington", 4), ("swap-lazy", 4), ("2-planar", 16)]
)
def test_training_on_the_longest_sentence(capped, tmp_path, system, beam):
    (tmp_path / "long").write_text(tangled_tree(10_000))
    result = train(capped, "long", "--set", f"system={system}", "--set", f"beam={beam}", "--set", "epochs=2")
    assert result.returncode == 0, result.stderr[-1000:]
    (rows,) = sentences(capped("parse", "long", "-m", "new.model").stdout)
    assert is_tree(heads_of(rows))


@pytest.mark.parametrize(("spec", "n_words"), [("mst decoder=rerank epochs=2", 400), ("mst:fast decoder=eisner", 200)])
def test_lists_of_long_projective_trees(capped, tmp_path, spec, n_words):
    trained(spec).save("model")
    (tmp_path / "long").write_text(word_salad([n_words]))
    trees = {tuple(heads_of(rows)) for rows in sentences(parse(capped, "long", "--k-best", 200).stdout)}
    assert len(trees) == 200
    assert all(map(is_tree, trees))


@pytest.mark.parametrize("options", [(), ("--scheme", "conllx"), ("--baselines",)], ids=str)
@pytest.mark.parametrize(
    ("gold", "system", "cause"),
    [
        ("endless.gz", "other.gz", "other.gz, line 1: the text has 'else"),
        ("endless.gz", "short", "the text ends where endless.gz, line 4"),
        ("short", "endless.gz", "endless.gz, line 4: the text goes on"),
    ],
)
def test_evaluation_stops_at_a_mismatch(capped, tmp_path, gold, system, cause, options):
    sentence = WORD + b"2\tword\tword\tNOUN\tNN\t_\t1\tdep\t_\t_\n\n"
    endless = gzip.compress(sentence * (MB // len(sentence))) * 4096  # 4 GB of text
    (tmp_path / "endless.gz").write_bytes(endless)
    (tmp_path / "other.gz").write_bytes(gzip.compress(sentence.replace(b"word", b"else")) + endless)
    (tmp_path / "short").write_bytes(sentence)
    assert_refused(capped("evaluate", gold, system, *options), 1, cause)


def test_bytes_in_a_line(capped, tmp_path):
    (tmp_path / "fits").write_bytes(WORD.replace(b"word", b"x" * (16 * MB - 100), 1))
    (tmp_path / "long").write_bytes(WORD.replace(b"word", b"x" * 16 * MB, 1))
    assert len(sentences(parse(capped, "fits").stdout)) == 1
    assert_refused(parse(capped, "long"), 1, "16 MB")


@pytest.mark.parametrize(
    ("input_format", "unit"),
    [
        *((name, b"x") for name in ("conllu", "malttab", "mst", "text")),
        *(("conllu", unit) for unit in (WORD, b"#\n", b"\t")),
        ("malttab", b"a\tb\n"),
        ("mst", b"a\t"),
        ("text", b"a "),
    ],
)
def test_a_sentence_that_never_ends(capped, tmp_path, input_format, unit):
    (tmp_path / "endless.gz").write_bytes(gzip.compress(unit * (MB // len(unit))) * 4096)  # 4 GB of text
    assert_refused(parse(capped, "endless.gz", "--format", input_format), 1, "endless.gz, line ")


@pytest.mark.parametrize(("input_format", "unit"), [("text", b"a "), ("malttab", b"a\tb\n"), ("mst", b"a\t")])
def test_millions_of_words_in_a_terse_format(capped, tmp_path, input_format, unit):
    words = unit * (15 * MB // len(unit)) + b"a"
    (tmp_path / "long").write_bytes(b"\n".join([words, words, b""]) if input_format == "mst" else words)
    result = parse(capped, "long", "--format", input_format)
    assert_refused(result, 1, "long, sentence 1, line " if input_format == "text" else "long, line ")


def test_labels(capped, tmp_path):
    dependents = (b"2\tword\tword\tNOUN\tNN\t_\t1\tlabel%d\t_\t_\n\n" % number for number in range(4096))
    (tmp_path / "wide").write_bytes(b"".join(WORD + dependent for dependent in dependents))
    assert_refused(train(capped, "wide"), 1, "4,097 different labels, and the limit is 4,096")


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        (f"moves.features=['{'s0.form|s1.form ' * 60}']", "more than 4096 templates"),
        ("moves.features=[s100.form]", "s100"),
        ("beam=257", "256"),
        ("moves.max_bits=31", "30"),
    ],
    ids=["templates", "address", "beam", "table"],
)
def test_settings(capped, setting, cause):
    assert_refused(train(capped, TRAIN, "--set", setting), 2, cause)


def test_trees_for_a_sentence(capped):
    assert_refused(parse(capped, TRAIN, "--k-best", 1001), 2, "1000")


def test_guides(capped):
    assert_refused(capped("stack", "train", TRAIN, "-m", "new.model", "--base", "mst", *["--guide=malt"] * 17), 2, "16")


@pytest.mark.parametrize(
    ("prologue", "feature", "cause"),
    [
        ("", f"Exists({'head(' * 100_000}Stack[0]{')' * 100_001}", "more than 200 parts"),
        ('<!DOCTYPE featuremodels [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]>', "&b;", "XML entities"),
    ],
    ids=["nesting", "entities"],
)
def test_feature_xml(capped, tmp_path, prologue, feature, cause):
    xml = f"{prologue}<featuremodels><featuremodel><feature>{feature}</feature></featuremodel></featuremodels>"
    (tmp_path / "features.xml").write_text(xml)
    assert_refused(capped("maltparser", "-c", "new", "-m", "learn", "-i", TRAIN, "-F", "features.xml"), 2, cause)


def test_a_model_that_claims_a_huge_header(capped, tmp_path):
    (tmp_path / "model").write_bytes((1 << 40).to_bytes(8, "little") + (tmp_path / "model").read_bytes()[8:])
    assert_refused(parse(capped, TRAIN), 1, "is damaged")
