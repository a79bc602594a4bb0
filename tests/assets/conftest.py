from collections.abc import Iterator

import pytest

from engine.world.world import World


@pytest.fixture
def world() -> Iterator[World]:
    made = World()
    yield made
    made.close()


@pytest.fixture
def other_world() -> Iterator[World]:
    made = World()
    yield made
    made.close()
