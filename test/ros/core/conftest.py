import pytest

from support.bench import Bench


@pytest.fixture
def bench() -> Bench:
    """A guard whose lease "a" has just begun."""
    made = Bench()
    made.send("begin")
    return made
