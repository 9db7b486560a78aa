from dataclasses import replace

import numpy as np
import pytest
from models import TEST, TRAIN, las, model_bytes, syntax, trained

import arcwise
from arcwise.errors import ModelError

WITHOUT = {"moves.shortcut": [], "labels.shortcut": []}


def with_leads(model, lead):
    def changed(linear):
        return replace(linear, shortcut=replace(linear.shortcut, lead=lead))

    parser = model.stages[-1]
    labels = replace(parser.labels, linear=changed(parser.labels.linear))
    parser = replace(parser, moves=changed(parser.moves), labels=labels)
    return replace(model, steps=[model.steps[-1]._replace(stage=parser)])


@pytest.fixture(scope="module")
def hasty():
    return arcwise.train("malt", TRAIN, settings={"moves.shortcut_errors": 0.2, "labels.shortcut_errors": 0.2})


def test_what_a_shortcut_leaves_is_decided_as_without_it(hasty):
    text, plain = TEST.read_text(), arcwise.train("malt", TRAIN, settings=WITHOUT)
    assert plain.stages[-1].moves.shortcut is None
    assert with_leads(hasty, 1e6).parse(text) == plain.parse(text) != hasty.parse(text)
    assert las(text, trained("malt").parse(text)) == pytest.approx(las(text, plain.parse(text)), abs=1)


def test_a_shortcut_learns_to_parse_alone(hasty):
    text = TEST.read_text()
    assert las(text, with_leads(hasty, 0).parse(text)) > 0.8 * las(text, with_leads(hasty, 1e6).parse(text))


def test_a_sentence_gets_the_same_tree_whatever_shares_the_lanes(hasty, tmp_path):
    model = with_leads(hasty, 2)
    model_bytes(model, tmp_path)
    alone = [model.parse(f"{text}\n\n") for text in TEST.read_text().strip().split("\n\n")]
    assert "".join(alone) == arcwise.load(tmp_path / "saved.model").parse(TEST.read_text())


def test_confidence_changes_no_label():
    model = arcwise.train("mst", TRAIN, config="fast", settings={"labels.shortcut_errors": 0.2})
    assert model.stages[-1].labels.linear.shortcut
    assert syntax(model.parse(TEST.read_text(), confidence=True)) == syntax(model.parse(TEST.read_text()))


def test_a_shortcut_reads_only_what_its_model_does():
    features = {"moves.features": ["s0.upos b0.upos", "distance(s0,b0)"], "moves.shortcut_errors": 0.2}
    shortcut = arcwise.train("malt", TRAIN, settings=features).stages[-1].moves.shortcut
    assert shortcut.templates == ["s0.upos b0.upos distance(s0,b0)"]


@pytest.mark.parametrize("change", [{"lead": -1}, {"width": 64}, {"width": 0}])
def test_a_shortcut_that_does_not_fit_is_refused(change, hasty, tmp_path):
    component = hasty.component()
    component.parts["parser"].parts["stage"].parts["moves"].parts["shortcut"].meta.update(change)
    arcwise.system.storage.save(component, tmp_path / "forged.model")
    with pytest.raises(ModelError, match="shortcut"):
        arcwise.load(tmp_path / "forged.model")


def test_a_beam_that_keeps_no_runner_up_is_greedy():
    parser, doc = trained("malt:accurate").stages[-1], arcwise.read(TEST)
    narrow, greedy, wide = (
        replace(parser, search=replace(parser.search, **change)).parse(parser.layout.extract(doc)).heads
        for change in ({"lead": 0}, {"beam": 1}, {})
    )
    assert np.mean(narrow == greedy) > 0.99 > np.mean(wide == greedy)  # ties stay in the beam
