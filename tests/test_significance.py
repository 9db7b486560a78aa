"""Oracles and paired tests."""

import json
from math import comb

import pytest
from test_breakdown import write

from arcwise.evaluation.significance import mcnemar

RIGHT, WRONG = [0, 1, 2], [2, 3, 0]


def analysis(run, *arguments):
    return json.loads(run("evaluate", *arguments, "--by", "depth", "--json").stdout)


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 5), (0, 6), (9, 2), (1100, 1000)])
def test_mcnemar_is_the_binomial_tail(wins, losses):
    n = wins + losses
    assert mcnemar(wins, losses) == pytest.approx(
        min(1, 2 * sum(comb(n, k) for k in range(min(wins, losses) + 1)) / 2**n)
    )


def test_oracles(run, tmp_path):
    gold = write(tmp_path / "gold", RIGHT, RIGHT)
    one, other = write(tmp_path / "one", [0, 1, 1], WRONG), write(tmp_path / "other", [2, 0, 2], RIGHT)
    oracles = analysis(run, gold, one, other)["oracles"]
    assert (oracles["tree"]["LAS"], oracles["arc"]["LAS"]) == (83.33, 100)
    assert "oracles" not in analysis(run, gold, one)


def test_bootstrap_is_paired_seeded_and_over_sentences(run, tmp_path):
    gold = write(tmp_path / "gold", *[RIGHT] * 400)
    half = write(tmp_path / "half", *[RIGHT, WRONG] * 200)
    pairs = analysis(run, gold, half, half, gold)["significance"]
    assert (pairs[0]["low"], pairs[0]["high"], pairs[0]["mcnemar_p"]) == (0, 0, 1)
    assert (pairs[2]["difference"], pairs[2]["wins"], pairs[2]["losses"]) == (50, 600, 0)
    # 400 fair coins have a standard error of 2.5 points.
    assert (pairs[2]["low"], pairs[2]["high"]) == pytest.approx((45.1, 54.9), abs=0.6)
    assert analysis(run, gold, half, half, gold)["significance"] == pairs


def test_difference_is_of_f1_when_tokenisations_differ(run, tmp_path):
    gold = write(tmp_path / "gold", RIGHT, RIGHT, forms="abc")
    joined = write(tmp_path / "joined", [0, 1], [0, 1], forms=["a", "bc"])
    result = analysis(run, gold, gold, joined)
    assert result["significance"][0]["difference"] == result["systems"][1]["UAS"] - 100 == -60
