import math

import numpy as np
import pytest
from click.testing import CliRunner

torch = pytest.importorskip("torch")

from scoreseek.errors import InputError  # noqa: E402
from scoreseek.manuscript.models import Model  # noqa: E402
from scoreseek.manuscript.neural import build  # noqa: E402
from scoreseek.manuscript.neural.material import Material  # noqa: E402
from scoreseek.manuscript.neural.network import Sizes  # noqa: E402
from scoreseek.manuscript.neural.recogniser import NETWORK_FILE, NeuralRecogniser  # noqa: E402
from scoreseek.manuscript.synthesis import Synthesiser  # noqa: E402
from scoreseek.manuscript.synthesis.autographs import Autograph  # noqa: E402

TINY = Sizes(depth=1, fine=6, coarse=8, column=10)
FOUR_BATCHES = build.Budget(4, math.inf)


@pytest.fixture
def material(monkeypatch):
    for name, value in {"_ROUND": 2, "_WIDTH": 160, "_SIMULATED": 1, "_REAL": 1}.items():
        monkeypatch.setattr(build, name, value)
    synthesiser = Synthesiser(144, seed=1)
    staves = [(it.strip, it.tokens) for it in (synthesiser.sample("printed") for _ in range(9))]
    autograph = Autograph(np.zeros((160, 320), np.uint8), [(("barline", 0), 5.0)])
    material = Material(staves[:2], staves[2:3], [[strip for strip, _ in staves[3:]]], [], [autograph], [])
    monkeypatch.setattr(build, "read_material", lambda data: material)
    return material


def run(folder, *options):
    return CliRunner().invoke(build.build, [str(folder), str(folder / "new.model"), *options])


def test_a_run_that_is_stopped_and_resumed_gives_the_same_weights(material, tmp_path):
    whole, paused = tmp_path / "whole", tmp_path / "paused"
    assert len(list(build.train(material, whole, FOUR_BATCHES, TINY))) == 2
    next(build.train(material, paused, FOUR_BATCHES, TINY))
    assert paused.read_bytes() != whole.read_bytes()
    assert len(list(build.train(material, paused, FOUR_BATCHES, TINY))) == 1
    assert paused.read_bytes() == whole.read_bytes()

    with pytest.raises(InputError, match="other sizes, symbols or seed"):
        next(build.train(material, paused, FOUR_BATCHES, TINY, seed=1))
    assert paused.read_bytes() == whole.read_bytes()


def test_a_network_of_other_sizes_records_them_and_reads(material, tmp_path):
    result = run(tmp_path, "--hours", "1e-9", "--zoom", "2", "--depth", "2", "--channels", "6", "8", "10")
    assert "100%, batch 1:" in result.output
    model = Model.from_bytes((tmp_path / "new.model").read_bytes())
    assert Sizes.of(model) == Sizes(zoom=2, depth=2, fine=6, coarse=8, column=10)
    assert len(NeuralRecogniser(model).look(material.books[0][0])[0]) == 144 // 2
    assert b"QuantizeLinear" in model.files[NETWORK_FILE]


def test_only_a_model_that_reads_well_learns_from_its_own_readings(material, tmp_path, monkeypatch):
    books = []
    monkeypatch.setattr(build, "surest", lambda book, reader: books.append(book) or [])
    for name, error in ("poor", 0.5), ("good", 0.01):
        monkeypatch.setattr(build, "symbol_error", lambda model, staves, error=error: error)
        next(build.train(material, tmp_path / name, build.Budget(1, math.inf), TINY))
        assert len(books) == (name == "good")


def test_a_trained_network_cannot_change_its_channels(shipped, tmp_path):
    (start := tmp_path / "start.model").write_bytes(shipped.to_bytes())
    assert (
        "can only gain depth and zoom"
        in run(tmp_path, "--start", str(start), "--channels", "8", "8", "8").output
    )


def test_missing_pages_are_named(tmp_path):
    assert "lacks the pages manuscripts/seils/train" in run(tmp_path).output
