"""Every link of the manual leads to a file, and to a heading there if it names one."""

import re

import pytest
from manual import BLOCK_OR_HEADING, PAGES, ROOT

LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")


def anchors_of(page):
    titles = [title for _, _, title in BLOCK_OR_HEADING.findall(page.read_text(encoding="utf-8"))]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    prose = BLOCK_OR_HEADING.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in LINK.findall(prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), f"{path}#{anchor}"


def test_every_page_is_linked():
    linked = {
        (page.parent / path).resolve()
        for page in PAGES
        for path, _ in LINK.findall(page.read_text(encoding="utf-8"))
    }
    assert set(PAGES) - linked <= {ROOT / "README.md"}
