"""Fixtures that several files share."""

import pytest

from surefft import _transform, _transform_operator


@pytest.fixture
def pad_in_the_plan(monkeypatch):
    """Small arrays are then padded as large ones are."""
    monkeypatch.setattr(_transform_operator, "_LEAST_UNCOPIED_POINTS", 0)
    _transform._calls.clear()
    _transform_operator._prepared.cache_clear()
    yield
    _transform._calls.clear()
    _transform_operator._prepared.cache_clear()


@pytest.fixture(params=["copy", "plan"])
def pad_both_ways(request):
    if request.param == "plan":
        request.getfixturevalue("pad_in_the_plan")
