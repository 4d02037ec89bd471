"""The results as Markdown tables."""

from harness import row

from comparison.labels import NAMES, duration, figure
from comparison.targets import targets


def tables(results):
    """Return the table of targets, and that of each part that has run, by its name on the page."""
    races = [race for race in (results.engine, results.rerun) if race]
    rows = {
        "targets": [_target(target) for target in targets(results)],
        "engines": [cells for race in races for cells in _race(race)],
        "graph": [cells for corpus, sample in results.graph.items() for cells in _sample(corpus, sample)],
        "whole": [_corpus(name, corpus) for name, corpus in results.whole.items()],
        "start": [_start(results.start)] if results.start else [],
        "install": [_install(system, size) for system, size in results.install.items()],
    }
    return {name: _table(found) for name, found in rows.items() if found}


def _table(rows):
    """Return a table of rows that map each heading to its cell."""
    rule = ["---", *["--:"] * (len(rows[0]) - 1)]
    return "\n".join([row(*rows[0]), row(*rule), *(row(*cells.values()) for cells in rows)])


def _target(target):
    return {
        "Work": target.work,
        "Target": f"{target.bound} {target.limit}{target.unit}",
        "Measured": " and ".join(figure(one) + target.unit for one in target.measured),
        "Met": "yes" if target.is_met() else "**no**",
    }


def _race(race):
    for engine, runs in race.runs.items():
        yield {
            "Engine": NAMES[engine],
            "Files": f"{race.files:,}",
            "First run": duration(runs.first),
            "No change": duration(runs.unchanged),
            "One file edited": duration(runs.edited),
        }


def _sample(corpus, sample):
    for system, build in sample.builds.items():
        update = f" (`update`: {duration(sample.graphrag_update)})" if system == "graphrag" else ""
        yield {
            "Sample": _extent(corpus, sample) if system == "factloom" else "",
            "System": NAMES[system],
            "Build": duration(build.seconds),
            "Memory": f"{build.mebibytes:,} MiB",
            "One file edited": duration(build.edited) + update,
            "Names": f"{build.names:,}",
            "Of our names": f"{build.overlap:.0%}",
            "Relations": f"{build.relations:,}",
        }


def _corpus(name, corpus):
    return {
        "Whole corpus": _extent(name, corpus),
        "Build": duration(corpus.two_cores),
        "Words a second": f"{corpus.words / corpus.two_cores:,.0f}",
        "Memory": f"{corpus.mebibytes:,} MiB",
        "On one core": duration(corpus.one_core),
        "No change": duration(corpus.unchanged),
        "One file edited": duration(corpus.edited),
        "The same in a tenth": duration(corpus.edited_in_a_tenth),
    }


def _extent(corpus, measured):
    return f"{NAMES[corpus]}: {measured.files:,} files, {measured.words:,} words"


def _start(start):
    times = {
        "`python -c pass`": start.python,
        "`import factloom`": start.imported,
        "`factloom --help`": start.help,
    }
    return {command: f"{seconds * 1000:.0f} ms" for command, seconds in times.items()}


def _install(system, size):
    return {
        "Default install": NAMES[system],
        "Its files": f"{size.megabytes:,.0f} MB",
        "With compiled bytecode": f"{size.with_bytecode:,.0f} MB",
    }
