import pytest

from sence_bench import LOOStackForest


@pytest.fixture
def few_trees(monkeypatch):
    """For the tests that fit every method many times. The forest's size is not a parameter."""
    monkeypatch.setattr(LOOStackForest, "_n_trees", 25)
