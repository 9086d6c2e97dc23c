from scoreseek.manuscript.neural.suggestions import worth_correcting
from scoreseek.manuscript.reading import Reading, Slot
from scoreseek.notation.tokens import GAP


def reading(token, probability, count=4):
    choices = ((token, probability), (GAP, 1 - probability)) if probability < 1 else ((token, 1.0),)
    return Reading((Slot(0, 8, choices, token),) * count, {})


def test_doubtful_staves_come_first_and_certain_ones_never():
    readings = [reading("dot-S1", 0.9), reading("dot-S1", 1), reading("dot-S1", 0.6), Reading((), {})]
    assert worth_correcting(readings, 10) == [2, 0]
    assert worth_correcting(readings, 1) == [2]


def test_a_new_lesson_beats_one_already_chosen_or_confirmed():
    readings = [reading("dot-S1", 0.6), reading("dot-S2", 0.62), reading("custos-L2", 0.7)]
    assert worth_correcting(readings, 3) == [0, 2, 1]
    assert worth_correcting(readings, 1, confirmed=[["dot-S3"] * 5]) == [2]
