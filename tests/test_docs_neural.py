"""The docs' examples that train networks, for one epoch and with a tiny encoder."""

import pytest
from manual import PAGES, examples, make_files, name_of, run_examples

pytest.importorskip("torch", reason="the docs' neural examples need PyTorch: make neural")


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page, neural=True))], ids=name_of)
def test_neural_examples_run(page, tmp_path):
    from encoders import make_encoder

    make_encoder(tmp_path / "encoder", "bert")
    run_examples(page, make_files(tmp_path), neural=True)
