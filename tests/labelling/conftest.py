import pytest

from tests.labelling.shapes import trained_shapes


@pytest.fixture
def shapes(tmp_path):
    return trained_shapes(tmp_path)
