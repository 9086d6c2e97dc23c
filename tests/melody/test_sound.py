import numpy as np
import pytest

from scoreseek.melody.sound import Synthesiser
from tests.melody.tunes import tune

RATE = 8000


def test_notes_sound_at_their_pitch_and_time():
    seconds = Synthesiser(tune("A - a").notes, 60, RATE).samples(0, 3 * RATE).reshape(3, RATE)
    assert [np.abs(np.fft.rfft(second)).argmax() for second in seconds[::2]] == [440, 880]
    assert not seconds[1].any()
    assert 0.2 < np.abs(seconds).max() < 1


def test_stretches_join_without_a_seam():
    synthesiser = Synthesiser(tune("C D E").notes, 120, RATE)
    parts = [synthesiser.samples(first, 1500) for first in range(0, 12000, 1500)]
    assert np.concatenate(parts) == pytest.approx(synthesiser.samples(0, 12000), abs=1e-6)
