import pytest
from scripts import Tally

from factloom import Pipeline


@pytest.fixture
def tally(tmp_path):
    return Tally(tmp_path / "tally")


@pytest.fixture
def execute(workspace):
    """Run some stages as a pipeline, on inputs given by keyword. `options` are the run's."""

    def run(*stages, options=None, **inputs):
        return Pipeline("test", stages).execute(inputs, **{"workspace": workspace, **(options or {})})

    return run
