import pytest
from reasoner import Reasoner


@pytest.fixture
def new_reasoner(tmp_path):
    return lambda name: Reasoner(tmp_path / name)


@pytest.fixture
def reasoner(new_reasoner):
    return new_reasoner("kb")
