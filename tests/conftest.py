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
