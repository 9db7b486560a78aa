import pytest
from models import DEV, TEST, train


@pytest.mark.parametrize("dev", [None, DEV], ids=["held-out", "dev"])
def test_only_parsing_calls_the_solver(dev, monkeypatch):
    calls = []
    monkeypatch.setattr("arcwise.mst.ilp.solve", lambda *_, **__: calls.append(1) or (None, False))
    model = train("mst decoder=ilp epochs=2", dev=dev)
    assert not calls
    model.parse(TEST.read_text())
    assert calls
