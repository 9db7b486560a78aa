from typing import Annotated, Literal

import msgspec
import pytest

from arcwise.errors import UsageError
from arcwise.system import config


class Training(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    epochs: Annotated[int, msgspec.Meta(ge=1, description="passes")]
    rate: float = 0.5


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    training: Training
    decoder: Literal["eisner", "none"] = "none"
    single_root: Literal["auto"] | bool = "auto"
    prune: Literal["auto", "true", "false"] = "auto"
    features: str | tuple[str, ...] = "all"


@pytest.fixture(autouse=True)
def presets(tmp_path, monkeypatch):
    folder = tmp_path / "configs" / "toy"
    folder.mkdir(parents=True)
    (folder / "default.yaml").write_text("description: Usual\ntraining: {epochs: 9, rate: 0.25}\nfeatures: [a, b]")
    (folder / "fast.yaml").write_text("description: Quick\nextends: default\ntraining: {epochs: 2}\nfeatures: [c]")
    monkeypatch.setattr(config, "CONFIGS", folder.parent)
    monkeypatch.chdir(tmp_path)


def resolve(name=None, overrides=()):
    return config.resolve("toy", Settings, name, overrides)


def test_mappings_merge_and_lists_replace():
    assert resolve() == Settings(Training(9, 0.25), features=("a", "b"))
    assert resolve("fast") == Settings(Training(2, 0.25), features=("c",))
    assert config.list_presets() == [("toy", "default", "Usual"), ("toy", "fast", "Quick")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_file_extends_default(tmp_path, encoding):
    (tmp_path / "my.yaml").write_text("training:\r\n  rate: 1e-3\r\n", encoding)
    assert resolve("my.yaml").training == Training(9, 0.001)


def test_extends_is_relative_to_its_file(tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/a.yaml").write_text("extends: b.yaml")
    (tmp_path / "sub/b.yaml").write_text("extends: fast\ndecoder: eisner")
    assert resolve("sub/a.yaml") == resolve("fast", ["decoder=eisner"])
    (tmp_path / "sub/b.yaml").write_text("extends: ../sub/a.yaml")
    with pytest.raises(UsageError, match="circle"):
        resolve("sub/a.yaml")


def test_overrides():
    expected = Settings(Training(3, 0.001), "none", False, "true", ("x", "y"))
    texts = ["training.epochs=3", "training.rate=1e-3", "decoder=none", "single_root=false", "prune=true"]
    assert resolve(None, [*texts, "features=[x, y]"]) == expected
    values = {"training.epochs": 3, "training": {"rate": 1e-3}, "single_root": False, "prune": True}
    assert resolve(None, values | {"features": ["x", "y"]}) == expected


def test_printed_settings_read_back(tmp_path):
    settings = resolve("fast", {"training.rate": 1e-9, "prune": "false", "features": ["1e3", "no", "ü: x"]})
    (tmp_path / "copy.yaml").write_text(config.to_yaml(settings), "utf-8")
    assert resolve("copy.yaml") == settings


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.epocs=3", "did you mean 'training.epochs'"),
        ("epochs=3", "did you mean 'training.epochs'"),
        ("decoder=eisnre", "did you mean 'eisner'"),
        ("single_root=ture", "did you mean 'true'"),
        ("training.epochs=0", r">= 1.*training\.epochs"),
        ("training.epochs=many", r"training\.epochs"),
        ("training.epochs", "expected KEY=VALUE"),
        ("features=[a", "bad YAML"),
    ],
)
def test_bad_overrides(override, message):
    with pytest.raises(UsageError, match=message):
        resolve(None, [override])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (b"decoder: none\ndecoder: eisner", "my.yaml, line 2: .*'decoder' is given twice"),
        (b"training:\n\tepochs: 3", "my.yaml, line 2: .*not tabs"),
        (b"decodr: none", "my.yaml: .*did you mean 'decoder'"),
        (b"training.epochs: 3", "level of indentation"),
        (b"extends: fsat", "my.yaml: .*did you mean 'fast'"),
        (b"- a", "key: value"),
        (b"# caf\xe9 au lait", "not UTF-8"),
        (b"decoder: !!python/name:os.getcwd", "bad YAML"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "my.yaml").write_bytes(text)
    with pytest.raises(UsageError, match=message):
        resolve("my.yaml")


def test_unknown_preset_or_file():
    with pytest.raises(UsageError, match="did you mean 'fast'"):
        resolve("fats")
    with pytest.raises(UsageError, match=r"cannot read gone\.yaml"):
        resolve("gone.yaml")
