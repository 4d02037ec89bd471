"""Whatever a user can type or call is in the docs, and what the docs point to is there."""

import re
import tomllib

import click
import msgspec
import pytest
from manual import PAGES, ROOT, code, prose

import factloom
from factloom.build.config import Config
from factloom.cli.group import commands
from factloom.engine.options import RunOptions, StageOptions

CODE = "\n".join(map(code, PAGES))
REFERENCE = [line for line in PAGES["command-line.md"].splitlines() if line.startswith("| `")]
EVERYWHERE = {"--workspace", "--json"}


def missing(words, text=CODE):
    return sorted({word for word in words if not re.search(rf"(?<![\w-]){re.escape(word)}(?![\w-])", text)})


def leaves(group=commands, prefix=""):
    for name, one in group.commands.items():
        yield from leaves(one, f"{name} ") if isinstance(one, click.Group) else [(prefix + name, one)]


def options_of(command):
    return [one for one in command.params if isinstance(one, click.Option)]


def flags_of(command):
    names = (name for one in options_of(command) for name in (*one.opts, *one.secondary_opts))
    return {name for name in names if name.startswith("--")} - EVERYWHERE


def flags_listed_for(name):
    """Return the options in the command's own row, and those whose row names the command."""
    own = [row for row in REFERENCE if re.match(rf"\| `{name}[ `]", row)]
    shared = [row.split(" | ")[0] for row in REFERENCE if row.startswith("| `--") and f"`{name}`" in row]
    assert own, f"command-line.md has no row for `{name}`"
    return set(re.findall(r"--[a-z-]+", " ".join(own + shared)))


def test_the_reference_gives_every_command_just_the_options_that_it_has():
    actual = {name: flags_of(command) for name, command in leaves()}
    assert {name: flags_listed_for(name) for name in actual} == actual


def test_the_reference_lists_no_command_that_is_gone():
    listed = {found[1] for row in REFERENCE if (found := re.match(r"\| `([a-z]+(?: [a-z]+)?)", row))}
    assert listed == {name for name, _ in leaves()}


def test_every_command_and_option_has_help():
    parts = [(name, one) for name, command in leaves() for one in (command, *options_of(command))]
    assert [f"{name}: {one.name}" for name, one in parts if not one.help] == []


def test_the_table_of_the_configuration_has_just_its_keys():
    first_cells = re.findall(r"^\| (`.*?) \|", PAGES["configuration.md"], re.MULTILINE)
    assert set(re.findall(r"`(\w+)`", " ".join(first_cells))) == set(Config.__struct_fields__)


def keys_in(kind):
    """Yield the keys of a type of the configuration, at any depth."""
    for field in getattr(kind, "fields", ()):
        yield field.encode_name
        yield from keys_in(field.type)
    inner = [getattr(kind, name, None) for name in ("item_type", "value_type")]
    for one in filter(None, [*inner, *getattr(kind, "types", ())]):
        yield from keys_in(one)


def variables():
    sources = (file.read_text() for file in (ROOT / "src").rglob("*.py"))
    return {name for text in sources for name in re.findall(r"\bFACTLOOM_[A-Z_]+", text)}


def extras():
    offered = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    return [f"factloom[{name}]" for name in re.findall(r"\w+", offered["all"][0])[1:]]


NAMES = {
    "public names": lambda: factloom.__all__,
    "keys of the configuration": lambda: keys_in(msgspec.inspect.type_info(Config)),
    "options of stages and runs": lambda: [*StageOptions.__annotations__, *RunOptions.__annotations__],
    "methods": lambda: [
        name
        for owner in (factloom.KnowledgeBase, factloom.Pipeline, factloom.PipelineBuilder, factloom.Run)
        for name in vars(owner)
        if not name.startswith("_")
    ],
    "environment variables": variables,
    "extras": extras,
}


@pytest.mark.parametrize("kind", NAMES)
def test_every_name_is_documented(kind):
    names = list(NAMES[kind]())
    assert names
    assert missing(names) == []


def links_of(page):
    folder = ROOT if page == "README.md" else ROOT / "docs"
    for target, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!https?:)(.+?)\)", prose(page))
    ):
        yield (folder / (target or page)).resolve(), anchor


def anchors_of(path):
    headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    links = [(page, path, anchor) for page in PAGES for path, anchor in links_of(page)]
    assert [link for link in links if not link[1].exists()] == []
    assert [(page, anchor) for page, path, anchor in links if anchor and anchor not in anchors_of(path)] == []


def test_the_readme_lists_every_page():
    assert PAGES.keys() - {path.name for path, _ in links_of("README.md")} == {"README.md"}


def test_the_files_of_the_project_that_the_docs_name_exist():
    named = re.findall(r"(?<![\w/.])(?:benchmarks|examples|tests|training|\.ci)/[\w/.-]*\w", CODE)
    assert sorted({name for name in named if not (ROOT / name).exists()}) == []
