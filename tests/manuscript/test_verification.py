from scoreseek.manuscript.transcription import Transcription
from scoreseek.manuscript.verification import verify
from tests.manuscript.search.lattices import minims, reading_of


def test_a_voice_that_half_agrees_with_a_surely_read_staff_is_other_music():
    read = reading_of(minims("L1 S1 L2 S2 L3 S3 L4 S4 L5 S5"))
    other = tuple(minims("L1 S1 L2 S2 L3 L1 L1 L1 L1 L1").split())
    verdict = verify(Transcription((other,)), [read], read.best)
    assert verdict.truths == (None,)
    assert "may be another's" in verdict.warning
