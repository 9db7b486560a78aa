import pytest

from arcwise.errors import DataError
from arcwise.evaluation import evaluate

TAGS = ["DET", "NOUN", "PUNCT", "VERB", "NOUN"]


def write(path, heads, comment=""):
    rows = (
        f"{i}\tw\t_\t{tag}\t_\t_\t{head}\tdep\t_\t_\n" for i, (tag, head) in enumerate(zip(TAGS, heads, strict=True), 1)
    )
    path.write_text(comment + "".join(rows) + "\n")
    return path


@pytest.fixture
def gold(tmp_path):
    return write(tmp_path / "gold", [2, 3, 4, 0, 4])  # word 2 reaches the verb through the punctuation


def test_scores_and_baselines_without_punctuation(gold, tmp_path):
    systems = evaluate(gold, write(tmp_path / "system", [4, 1, 1, 0, 4]), max_length=4, baselines=True).systems
    found = [(s.words, s["UAS"], s["undirected"], round(s["bracket_F1"])) for s in systems]
    assert found == [(4, 50, 75, 100), (4, 50, 75, 67), (4, 25, 75, 0)]
    with pytest.raises(DataError, match="raise --max-length"):
        evaluate(gold, gold, max_length=3)


def test_brackets_come_from_comments(gold, tmp_path):
    system = write(tmp_path / "system", "_____", "# brackets = ((1 2) (4 5))\n")
    scores = evaluate(gold, system, max_length=10).systems[0]
    assert (scores["bracket_P"], scores["bracket_R"]) == (50, 100)
    with pytest.raises(DataError, match="must pair up"):
        evaluate(gold, write(system, "_____", "# brackets = ((1 2) (4 6))\n"), max_length=10)
