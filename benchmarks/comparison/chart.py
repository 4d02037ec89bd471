"""The results as a chart: a panel of bars for each piece of work."""

import matplotlib as mpl
from matplotlib.figure import Figure

from comparison.labels import NAMES, duration

# There is no background, and these read on a light page and on a dark one.
OURS, THEIRS, INK = "#2f81f7", "#9aa4af", "#737d89"
STYLE = {
    "font.size": 10,
    "font.sans-serif": ["Helvetica", "Arial", "DejaVu Sans"],
    "svg.fonttype": "none",
    "svg.hashsalt": "factloom",  # so that the same results give the same file
    "text.color": INK,
    "ytick.color": INK,
}


def panels(results):
    """Return rows of panels. A panel has a title, and the seconds that each system took."""
    rows = []
    if race := results.engine:
        work = {f"{race.files:,} small files": "first", "No change": "unchanged", "One file edited": "edited"}
        rows.append({title: _column(race.runs, field) for title, field in work.items()})
    for corpus, sample in results.graph.items():
        work = {f"{NAMES[corpus]} to a graph, {sample.words:,} words": "seconds", "One file edited": "edited"}
        rows.append({title: _column(sample.builds, field) for title, field in work.items()})
    return rows


def draw(rows, path):
    heights = [1.5 + len(next(iter(row.values()))) for row in rows]
    with mpl.rc_context(STYLE):
        figure = Figure(figsize=(9, 0.33 * sum(heights)), layout="constrained")
        figure.get_layout_engine().set(h_pad=0.12, w_pad=0.08)
        grid = figure.add_gridspec(len(rows), height_ratios=heights)
        for place, row in zip(grid, rows, strict=True):
            all_axes = place.subgridspec(1, len(row)).subplots(sharey=True)
            for axes, (title, times) in zip(all_axes, row.items(), strict=True):
                _bars(axes, title, times)
        figure.savefig(path, transparent=True, metadata={"Date": None, "Creator": None})


def _column(records, field):
    return {system: getattr(record, field) for system, record in records.items()}


def _bars(axes, title, times):
    lengths = [seconds or 0 for seconds in times.values()]
    colours = [OURS if system == "factloom" else THEIRS for system in times]
    bars = axes.barh([NAMES[system].replace("`", "") for system in times], lengths, height=0.7, color=colours)
    ours, *_ = axes.bar_label(bars, map(duration, times.values()), padding=4)
    ours.set(color=OURS, weight="bold")
    axes.set_title(title, loc="left", size=10, weight="bold")
    axes.set(xlim=(0, 1.3 * max(lengths)), ylim=(len(times) - 0.5, -0.5), xticks=[], frame_on=False)
    axes.tick_params(length=0)
