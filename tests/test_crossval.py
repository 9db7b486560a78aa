"""Cross-validation, over seeds and sizes too."""

import json
from statistics import fmean, stdev
from xml.etree import ElementTree

import numpy as np
import pytest
from models import DEV, TRAIN, blanked, syntax, train, with_columns
from trees import sentences

import arcwise
from arcwise.evaluation import compare
from arcwise.evaluation.significance import Outcome, differences

QUICK = "--folds", 3, "--set", "epochs=3"


def scores(run, *arguments, source=TRAIN):
    result = run("crossval", source, *QUICK, *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def test_each_sentence_is_parsed_by_a_model_of_the_others(run, tmp_path):
    result = scores(run, "--parser", "malt:fast", "-o", tmp_path / "parsed")
    blocks = [f"{block}\n\n" for block in TRAIN.read_text().strip().split("\n\n")]
    first, rest = "".join(blocks[:40]), arcwise.Doc.from_conllu("".join(blocks[40:]))
    parsed = (tmp_path / "parsed").read_text()
    assert syntax(parsed)[:40] == syntax(train("malt:fast epochs=3", rest).parse(first))
    assert blanked(parsed, 6, 7, 8) == blanked(TRAIN.read_text(), 6, 7, 8)
    (expected,) = json.loads(run("evaluate", TRAIN, tmp_path / "parsed", "--json").stdout)["systems"]
    assert result["scheme"] == "ud" and result["systems"][0].items() >= (expected | {"file": "malt:fast"}).items()


def test_a_parser_with_a_tagger_sees_only_the_words(run, tmp_path):
    """Each word has a tag of its own, which no other fold can teach."""
    numbers = iter(range(10**6))
    (tmp_path / "own").write_text(with_columns(DEV.read_text(), lambda row: [*row[:4], f"T{next(numbers)}", *row[5:]]))
    parsers = "--parser", "malt:fast", "--parser", "pipeline:fast"
    given, guessed = scores(run, *parsers, source=tmp_path / "own")["systems"]
    assert (given["XPOS"], guessed["XPOS"]) == (100, 0) and guessed["UPOS"] < 100


def test_seeds_give_means_and_deviations(run):
    result = scores(run, "--parser", "malt:fast", "--parser", "mst:fast", "--seeds", 3, "--seed", 5)
    for system in result["systems"]:
        values = [own["LAS"] for own in system["runs"]]
        assert [own["seed"] for own in system["runs"]] == [5, 6, 7] and len(set(values)) > 1
        assert system["LAS"] == pytest.approx(fmean(values), abs=0.011)
        assert system["deviations"]["LAS"] == pytest.approx(stdev(values), abs=0.011)
    assert (
        scores(run, "--parser", "malt:fast", "--seed", 6)["systems"][0]["LAS"] == result["systems"][0]["runs"][1]["LAS"]
    )
    pair = result["significance"][1]
    assert pair["difference"] == pytest.approx(result["systems"][1]["LAS"] - result["systems"][0]["LAS"], abs=0.016)
    assert (pair["p"] < 0.05) == (not pair["low"] < 0 < pair["high"])


def test_a_difference_within_the_seeds_spread_is_not_significant():
    gold = arcwise.Doc.from_conllu(TRAIN.read_text() * 20)

    def outcome(share_wrong, seed):
        random = np.random.default_rng(seed)
        text = with_columns(
            gold.to_conllu(), lambda row: [*row[:7], "x", *row[8:]] if random.random() < share_wrong else row
        )
        return Outcome(next(compare(gold, arcwise.Doc.from_conllu(text))))

    def las_interval(first, second):
        runs = [[outcome(share, 10 * i + j) for j, share in enumerate(own)] for i, own in enumerate((first, second))]
        return (found := differences(runs, 1)[1]).low, found.high

    assert las_interval([0.12], [0.10])[0] > 0
    assert las_interval([0.12, 0.12, 0.12], [0.10, 0.10, 0.10])[0] > 0
    assert las_interval([0.12, 0.10, 0.14], [0.10, 0.12, 0.08])[0] < 0


def test_the_curve_rises_to_the_score(run, tmp_path):
    (system,) = scores(run, "--tagger", "--parser", "malt:fast", "--chart", tmp_path / "curve.svg")["systems"]
    sizes, values = zip(*((point["training_words"], point["LAS"]) for point in system["curve"]), strict=True)
    assert sizes == tuple(sorted(set(sizes))) and sizes[-1] == round(2 / 3 * system["words"])
    assert values[0] + 5 < values[-1] == system["LAS"]
    assert "malt:fast" in ElementTree.parse(tmp_path / "curve.svg").getroot().itertext()
    assert (
        f"{values[-1] - values[-2]:+.1f}"[:-1]
        in run("crossval", TRAIN, *QUICK, "--tagger", "--parser", "malt:fast", "--curve").stdout
    )


def test_a_saved_model_lends_its_settings_and_its_guides(run, tmp_path):
    train("mst:fast epochs=3").save(tmp_path / "plain")
    arcwise.stack(TRAIN, "mst:fast", ["malt:fast"], folds=2, settings=["guide1.epochs=2"]).save(tmp_path / "stack")
    parsers = [item for name in ("mst:fast", tmp_path / "plain", tmp_path / "stack") for item in ("--parser", name)]
    named, saved, stacked = (system["runs"] for system in scores(run, *parsers)["systems"])
    assert named == saved != stacked and stacked[0]["LAS"] < 95


def test_threads_and_clusters_change_nothing(run):
    assert (
        scores(run, "--threads", 1) == scores(run, "--threads", 3) == scores(run, "--cluster", "local", "--threads", 1)
    )


def test_other_columns_are_kept(run, tmp_path):
    rows = [
        "".join(f"{row[1]}\t{row[3]}\t{row[6]}\t{row[7]}\tnote\n" for row in own) for own in sentences(DEV.read_text())
    ]
    (tmp_path / "in").write_text("\n".join(rows) + "\n")
    scores(run, "--columns", "FORM,UPOS,HEAD,DEPREL,_", "-o", tmp_path / "out", source=tmp_path / "in")
    assert {
        (len(cells := line.split("\t")), cells[-1]) for line in (tmp_path / "out").read_text().split("\n") if line
    } == {(5, "note")}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", TRAIN], "is an input"),
        (["-o", "-"], "standard output"),
        (["-o", "a", "-o", "b"], "at most one -o"),
        (["--parser", "malt", "--parser", "malt"], "once"),
        (["--chart", "x.pdf"], ".svg"),
        (["--json", "--latex"], "give one"),
    ],
)
def test_bad_usage(run, arguments, message):
    result = run("crossval", TRAIN, *arguments)
    assert result.exit_code == 2 and message in result.stderr


def test_partial_trees_are_refused_before_training(run):
    text = TRAIN.read_text().replace("\t2\tdet\t", "\t_\tdet\t", 1)
    result = run("crossval", "-", "--parser", "mst", input=text)
    assert result.exit_code == 1 and "has no HEAD" in result.stderr and "folds" not in result.stderr
