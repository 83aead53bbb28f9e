"""The files and functions that the pages for contributors name exist."""

import re

import pytest
from manual import BLOCK_OR_HEADING, PAGES, ROOT

FOR_CONTRIBUTORS = [
    page for page in PAGES if page.parent.name == "internals" or page.name == "CONTRIBUTING.md"
]
# A path has a slash. Those in the build directory, or within a folder just named, are left out.
PATH = re.compile(r"`(?!build/|kernels/)([\w.]+/[\w./-]*)`")
IDENTIFIER = re.compile(r"`(\w+)`")


def find(path):
    places = [place for place in (ROOT / "src" / path, ROOT / path) if place.exists()]
    assert places, f"there is no {path}"
    return places[0]


@pytest.mark.parametrize("page", FOR_CONTRIBUTORS, ids=lambda page: page.name)
def test_paths(page):
    paths = PATH.findall(BLOCK_OR_HEADING.sub("", page.read_text(encoding="utf-8")))
    assert paths
    for path in paths:
        find(path)


def test_what_to_change_is_in_its_files():
    page = (ROOT / "docs/internals/extending.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.*`) \| (.*) \|$", page, re.MULTILINE)
    assert rows
    for files, change in rows:
        text = "".join(find(path).read_text(encoding="utf-8") for path in PATH.findall(files))
        for name in IDENTIFIER.findall(change):
            assert re.search(rf"\b{name}\b", text), f"{name} is not in {files}"
