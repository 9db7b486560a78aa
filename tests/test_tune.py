"""The search for settings."""

import random

import pytest
import yaml
from models import DEV, TRAIN, train

import arcwise
from arcwise.experiments import tuning
from arcwise.experiments.search_space import changes_of, space_of
from arcwise.experiments.tuning import Run, Tuning, settings_file
from arcwise.training.recipes import Recipe


@pytest.mark.parametrize("parser", ["malt", "malt:fast", "malt:classic", "mst", "mst:fast", "mst:accurate"])
def test_every_choice_is_a_parser(parser):
    kind, settings, draw = parser.partition(":")[0], Recipe.named(parser).settings, random.Random(1)
    space = space_of(kind, settings)
    assert changes_of({key: values[0] for key, values in space.items()}, space, kind, settings) == {}
    for _ in range(4):
        choice = {key: draw.choice(values) for key, values in space.items()}
        changed = Recipe.named(parser, changes_of(choice, space, kind, settings)).settings
        assert changed["word_dropout"] == choice["word_dropout"]
        assert not choice["without lemma"] or ".lemma" not in " ".join(changed["labels"]["features"])


def test_a_new_system_brings_its_features():
    settings = Recipe.named("malt").settings
    changes = changes_of({"system": "2-planar"}, space_of("malt", settings), "malt", settings)
    assert Recipe.of("malt", settings, changes).settings == Recipe.named("malt", ["system=2-planar"]).settings


@pytest.mark.parametrize(("noise", "is_changed"), [(0.01, True), (3, False)])
def test_a_gain_must_exceed_the_noise(monkeypatch, noise, is_changed):
    def pretend(job, task):
        plan, seed, _ = task
        return Run(80 + (plan.settings.direction == "right-to-left") + noise * (seed - 1) % 2 * noise, 0.2)

    monkeypatch.setattr(tuning, "_train", pretend)
    result = arcwise.tune(TRAIN, "malt:fast", dev=DEV, minutes=0.05, threads=1, settings=["system=arc-hybrid"])
    assert result.n_trials > 3 and "system" not in result.changes
    assert result.changes.get("direction") == ("right-to-left" if is_changed else None)


def test_poor_settings_are_mended(run, tmp_path):
    (tmp_path / "poor.yaml").write_text("extends: fast\nepochs: 1\nword_dropout: 30\nmoves: {dropout: 0.9}\n")
    (best := tmp_path / "out" / "best.yaml").parent.mkdir()
    result = run("tune", TRAIN, "--dev", DEV, "--parser", f"malt:{tmp_path}/poor.yaml", "--minutes", 0.1, "-o", best)
    assert result.exit_code == 0
    before, after = (
        train(f"malt:{file}", dev=DEV).training["dev scores"]["LAS"] for file in (tmp_path / "poor.yaml", best)
    )
    assert after > before + 3


@pytest.mark.parametrize("parser", ["malt:fast", "pipeline", "pipeline:fast", "saved"])
def test_the_file_gives_what_was_tuned(tmp_path, parser):
    if parser == "saved":
        train("mst:fast epochs=1").save(parser := tmp_path / "saved")
    result, own = Tuning({"labels.margin": 5.0}, 9, [1, 2, 3], [7, 8, 9]), ["word_dropout=2"]
    (file := tmp_path / "best.yaml").write_text(settings_file(result, parser, tmp_path, own, tagger=True))
    command = parser.partition(":")[0] if isinstance(parser, str) else "mst"
    assert Recipe.of(command, file).settings == Recipe.named(parser, [*own, "labels.margin=5"], tagger=True).settings


def test_too_little_time_keeps_the_default(run, tmp_path):
    result = run("tune", TRAIN, "--dev", DEV, "--minutes", 1e-6, "-o", tmp_path / "best.yaml", "-q")
    assert result.exit_code == 0 and "warning" in result.stderr
    assert yaml.safe_load((tmp_path / "best.yaml").read_text()) == {"extends": "default"}


def test_on_a_cluster(run, tmp_path):
    options = "--cluster", "local", "--threads", 1, "--minutes", 0.1, "--parser", "malt:fast", "--set", "epochs=2"
    assert run("tune", TRAIN, "--dev", DEV, *options, "-o", tmp_path / "best.yaml").exit_code == 0
    assert train(f"malt:{tmp_path}/best.yaml").settings["epochs"] == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "--dev"),
        (["--dev", DEV, "--minutes", "nan"], "above 0"),
        (["--dev", DEV, "--parser", "mst:neural"], "linear"),
    ],
)
def test_bad_usage(run, tmp_path, arguments, message):
    result = run("tune", TRAIN, *arguments, "-o", tmp_path / "best.yaml")
    assert result.exit_code == 2 and message in result.stderr and not list(tmp_path.iterdir())
