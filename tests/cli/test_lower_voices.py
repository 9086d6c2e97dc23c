import json
from random import Random

from click.testing import CliRunner

from scoreseek.cli.main import commands


def notes(seed, letters):
    random = Random(seed)
    bars = (
        random.choice(["{}4", "{}2{}2", "{}2{}{}", "{}3{}"]).format(*random.choices(letters, k=3))
        for _ in range(16)
    )
    return "|".join(bars) + "|\n"


def test_a_lower_voice_names_its_song(tmp_path):
    project, header = str(tmp_path / "p.scoreseek"), "X:1\nT:{}\nM:4/4\nL:1/4\nK:C\n"
    (folder := tmp_path / "motets").mkdir()
    for n in range(4):
        voices = f"V:1\n{notes(n, 'cdefgab')}V:2\n{notes(n + 10, 'CDEFGAB')}"
        (folder / f"{n}.abc").write_text(header.format(f"Motet {'ABCD'[n]}") + voices)
    (query := tmp_path / "query.abc").write_text(header.format("What") + notes(12, "CDEFGAB"))
    CliRunner().invoke(commands, ["melodies", "add", project, str(folder)], catch_exceptions=False)
    (answer,) = json.loads(
        CliRunner().invoke(commands, ["melodies", "identify", project, str(query), "--json"]).stdout
    )
    assert (answer["candidates"][0]["song"], answer["none_of_these"]) == ("Motet C", False)
