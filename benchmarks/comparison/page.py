"""Writing the tables and the chart into a page, whose prose stays as it is."""

import re
import sys

from comparison import chart
from comparison.tables import tables


def write(results, page):
    """Replace what stands between `<!-- NAME -->` and `<!-- end -->`, wherever there are results for it."""
    blocks = tables(results)
    if rows := chart.panels(results):
        picture = page.with_suffix(".svg")
        chart.draw(rows, picture)
        blocks["chart"] = (
            f"![Seconds that factloom and its peers take, as in the tables below]({picture.name})"
        )
    text = page.read_text("utf-8")
    for name, block in blocks.items():
        place = re.search(rf"<!-- {name} -->((?:(?!<!--).)*)<!-- end -->", text, re.DOTALL)
        if not place:
            sys.exit(
                f"{page} has no place for `{name}`. Add the lines <!-- {name} --> and <!-- end --> to it."
            )
        text = f"{text[: place.start(1)]}\n\n{block}\n\n{text[place.end(1) :]}"
    page.write_text(text, "utf-8")
