from scoreseek.melody.files.humdrum import read_humdrum

UPPER = ["sg", "sb", "sg", "sf", "sa", "sf", "sb", "sdd", "sb"] * 2


def mens(upper, lower, sign=""):
    rows = [("**mens", "**mens"), *[(sign, sign)] * bool(sign)]
    rows += zip([*lower, *"." * (len(upper) - len(lower))], upper, strict=True)
    return read_humdrum("\n".join("\t".join(row) for row in [*rows, ("*-", "*-")]))


def lengths(voice):
    return [int(note.duration) for note in voice.notes]


def test_an_unwritten_mensuration_is_inferred_from_the_voices():
    assert lengths(mens(UPPER, ["SG", "Sd", "SG"] * 2).voices[1]) == [12] * 6


def test_a_written_sign_is_kept():
    assert lengths(mens(UPPER, ["SG", "Sd", "SG"] * 2, "*met(C)").voices[1]) == [8] * 6


def test_the_other_voice_chooses_imperfection_where_the_rule_is_alteration():
    lower = ["SG", "sd", "sc", "SG", "Sd", "SG"]
    upper = ["sb", "sb", "sf", "se", "sb", "sb", "sa", "sf", "sa", "Sb"]
    assert lengths(mens(upper, lower, "*met(O)").voices[1])[:4] == [8, 4, 4, 8]
