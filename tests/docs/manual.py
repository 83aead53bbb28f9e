"""The manual's pages, which are those at the root and in docs/, and their fenced blocks."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK_OR_HEADING = re.compile(r"^ *```(\w*)\n(.*?)^ *```|^#+ ([^\n]*)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True)
class Example:
    page: Path
    line: int
    language: str
    text: str
    name: str  # "c/batches.c"; the next of that language under that heading has "-2"


def read_page(page):
    text = page.read_text(encoding="utf-8")
    heading = ""
    seen = Counter()
    for match in BLOCK_OR_HEADING.finditer(text):
        language, body, title = match.groups()
        if title:
            heading = "-".join(re.findall(r"\w+", title.lower()))
        elif language:  # a block without one is a picture, a message or a file's contents
            seen[heading, language] += 1
            number = f"-{seen[heading, language]}" if seen[heading, language] > 1 else ""
            line = text.count("\n", 0, match.start(2)) + 1
            yield Example(page, line, language, body, f"{page.stem}/{heading}{number}.{language}")


PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
EXAMPLES = [example for page in PAGES for example in read_page(page)]


def written_in(*languages):
    return [example for example in EXAMPLES if example.language in languages]
