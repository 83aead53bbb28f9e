"""Gives each test an empty working directory."""

import pytest

pytest.register_assert_rewrite("harness")


@pytest.fixture(autouse=True)
def _empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
