import pytest
from slab_level import save_level


@pytest.fixture
def level(tmp_path):
    return save_level(tmp_path / "level.glb")
