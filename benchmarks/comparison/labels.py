"""How the tables and the chart name a system, a corpus and a figure."""

NAMES = {
    "factloom": "factloom",
    "cocoindex": "CocoIndex",
    "cocoindex_map": "CocoIndex, `map`",
    "pipefunc": "pipefunc",
    "joblib": "joblib",
    "sqlite": "A bare loop",
    "semantica": "Semantica",
    "graphrag": "GraphRAG",
    "corpus-sotu": "Speeches",
    "corpus-wikipedia": "Articles",
}
MISSED_EDIT = "misses the edit"


def figure(number):
    """Return a number to about three digits."""
    return f"{number:,.{2 if number < 10 else 1 if number < 100 else 0}f}"


def duration(seconds):
    return MISSED_EDIT if seconds is None else f"{figure(seconds)} s"
