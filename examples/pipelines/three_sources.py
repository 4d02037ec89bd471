"""Extract from three sources in parallel, and merge them so that the most trusted one wins.

python three_sources.py
"""

import asyncio
import csv
import io
import re

from factloom import Merge, Pipeline, stage

inputs = {
    "register": "city,country\nOslo,Norway\nLyon,France\n",
    "feed": [{"city": "Lyon", "country": "France"}, {"city": "Porto", "country": "Portugal"}],
    "notes": "Porto is in Spain. Graz is in Austria.",
}


@stage(priority=3)
def from_register(register):
    return {row["city"]: row["country"] for row in csv.DictReader(io.StringIO(register))}


@stage(priority=2)
async def from_feed(feed):
    await asyncio.sleep(0.1)  # where a real feed would be fetched
    return {entry["city"]: entry["country"] for entry in feed}


@stage(priority=1)
def from_notes(notes):
    return dict(re.findall(r"(\w+) is in (\w+)", notes))


sources = [from_register, from_feed, from_notes]
pipeline = Pipeline("three sources", [*sources, Merge("countries", sources)])

if __name__ == "__main__":
    result = pipeline.execute(inputs)
    print(result.output)
    print(*result.warnings, sep="\n")
