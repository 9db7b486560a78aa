import json

from models import TRAIN

CROSSING = """\
1\tA\t_\tNOUN\t_\tCase=Nom|Number=Sing\t3\tnsubj:pass\t_\t_
2\ta\t_\tNOUN\t_\t_\t4\tobj\t_\t_
3\tc\t_\tVERB\t_\t_\t0\troot\t_\t_
4\td\t_\tVERB\t_\tMood=Ind\t3\tobj\t_\t_

"""


def test_figures_of_a_known_tree_add_up_over_blocks(run):
    facts = json.loads(run("info", "-", "--json", input=CROSSING * 20_000).stdout)
    assert (facts["sentences"], facts["words"], facts["distinct UPOS"], facts["distinct XPOS"]) == (20000, 80000, 2, 0)
    assert facts["word order"] == {
        "mean arc length": 1.67,
        "non-projective arcs, %": 33.3,
        "dependent before head, %": {"all": 66.7, "nsubj": 100, "obj": 50},
    }
    assert list(facts["morphology"].values()) == [3, 50, 0.75]


def test_text_without_trees_has_no_word_order(run):
    facts = json.loads(run("info", "-", "--format", "text", "--json", input="a b\nc\n").stdout)
    assert facts["words per sentence"] == 1.5
    assert "word order" not in facts
    assert "words: 0" in run("info", "-", input="").stdout


def test_a_treebank_is_known_by_its_name_and_has_no_settings(run):
    assert "word order" in run("info", TRAIN).stdout
    assert run("info", TRAIN, "--config").exit_code == 2
