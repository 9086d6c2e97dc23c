import os
from pathlib import Path

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real test data, which is not part of the project."""
    folder = os.environ.get("SCORESEEK_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("needs real data: set SCORESEEK_DATA")
    return Path(folder)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keeps tests away from the user's settings and demo."""
    monkeypatch.setenv("SCORESEEK_HOME", str(tmp_path_factory.mktemp("home")))
