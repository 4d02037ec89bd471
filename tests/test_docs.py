import re
import shutil
from pathlib import Path

import click
import pytest
from scripts import run

import factloom
from factloom.cli.group import commands as main

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text() for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
MANUAL = "\n".join(PAGES.values())


def unmentioned(words):
    return sorted({word for word in words if not re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", MANUAL)})


def long_options(command):
    own = [name for parameter in command.params for name in parameter.opts if name.startswith("--")]
    return own + [name for inner in getattr(command, "commands", {}).values() for name in long_options(inner)]


@pytest.mark.parametrize(
    "page", [page for page, text in PAGES.items() if "```python" in text], ids=lambda p: p.name
)
def test_the_python_on_a_page_runs(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    script = tmp_path / "page.py"
    script.write_text("\n".join(re.findall(r"^```python\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE)))
    run(script)


def test_every_command_and_option_is_documented():
    context = click.Context(main)
    commands = [main.get_command(context, name) for name in main.list_commands(context)]
    assert [one.name for one in commands if not re.search(rf"(`|factloom ){one.name}\b", MANUAL)] == []
    assert unmentioned(option for command in commands for option in long_options(command)) == []


def test_every_public_name_is_documented():
    assert unmentioned(factloom.__all__) == []


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!https?:|#)([^)#]+)", text) for page, text in PAGES.items()}
    assert [
        (page.name, link) for page in links for link in links[page] if not (page.parent / link).exists()
    ] == []
    assert set(PAGES) - {ROOT / link for link in links[ROOT / "README.md"]} == {ROOT / "README.md"}
