"""A fixture for the tests of a report that do not look at its figures."""

import pytest

from sence_bench.report import contents
from sence_bench.report.drawing import Picture


@pytest.fixture
def undrawn(monkeypatch):
    """A report builds its figures, but does not render them, which is most of its time."""

    def empty(figure, name, caption):
        return Picture(name, caption, b"", b"", 1)

    monkeypatch.setattr(contents, "picture", empty)
    monkeypatch.setattr(contents, "pdf_picture", empty)
