from importlib.resources import files

import pytest

from scoreseek.manuscript.models import Model


@pytest.fixture(scope="session")
def shipped():
    return Model.from_bytes((files("scoreseek") / "resources/models/neural.model").read_bytes())
