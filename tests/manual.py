"""The README and the docs, as the tests of them need them."""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page.read_text() for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}

_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


def blocks(page, *languages):
    """Return a page's blocks of code in some languages, or in any."""
    found = _BLOCK.findall(PAGES[page])
    return [textwrap.dedent(code) for _, language, code in found if language in languages or not languages]


def pages_with(*languages):
    return [page for page in PAGES if blocks(page, *languages)]


def prose(page):
    return _BLOCK.sub("", PAGES[page])


def code(page):
    """Return all that a page sets as code, so that the word "stage" does not pass for the name `stage`."""
    return "\n".join([*blocks(page), *re.findall(r"`([^`]+)`", prose(page))])
