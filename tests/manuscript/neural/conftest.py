import pytest

from scoreseek.manuscript.models import Model
from scoreseek.shipped import RESOURCES


@pytest.fixture(scope="session")
def shipped():
    return Model.from_bytes((RESOURCES / "models/neural.model").read_bytes())
