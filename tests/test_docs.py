"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from scoreseek.cli.main import commands
from tests.songbook import write_songbook

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TUNES = {
    "Ode to Joy": "EEFG|GFED|CCDE|E3/2D/2D2|EEFG|GFED|CCDE|D3/2C/2C2|",
    "Twinkle": "CCGG|AAG2|FFEE|DDC2|GGFF|EED2|GGFF|EED2|",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.fixture
def example_files(tmp_path, monkeypatch):
    """The files that the examples speak of, in the working folder."""
    monkeypatch.chdir(tmp_path)
    write_songbook(Path("scans"), transcribed=["f1r"])
    for song, notes in TUNES.items():
        Path("tunes", song).mkdir(parents=True)
        for name, variant in (("plain", notes), ("varied", notes.replace("D", "D/2E/2", 1))):
            Path("tunes", song, f"{name}.abc").write_text(f"X:1\nM:4/4\nL:1/4\nK:C\n{variant}\n")
    Path("query.abc").write_text("X:1\nM:4/4\nL:1/4\nK:D\nF2GA|AGFE|DDEF|F3/2E/2E2|\n")


def test_the_commands_run(example_files):
    lines = "".join(blocks(ROOT / "docs/command-line.md", "sh")).splitlines()
    assert lines
    for line in lines:
        result = CliRunner().invoke(commands, shlex.split(line)[1:], catch_exceptions=False)
        assert (line, result.exit_code) == (line, 0), result.output


def test_the_examples_of_identifying_run(example_files, capsys):
    page = ROOT / "docs/identifying.md"
    for line in "".join(blocks(page, "sh")).replace("palestrina", "tunes").splitlines():
        result = CliRunner().invoke(commands, shlex.split(line)[1:], catch_exceptions=False)
        assert (line, result.exit_code) == (line, 0), result.output
    exec(blocks(page, "python")[0], {})
    assert capsys.readouterr().out.startswith("scans, 12r")


def test_the_python_example_names_the_song_and_finds_the_tune(example_files, capsys):
    (example,) = blocks(ROOT / "docs/command-line.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.startswith("Ode to Joy False\nf1r 1 1.0 ['note.semibrevis-L3', ")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_example_of_a_work_from_staves_runs(example_files, capsys):
    CliRunner().invoke(commands, ["pages", "add", "study.scoreseek", "scans"], catch_exceptions=False)
    (example,) = blocks(ROOT / "docs/methods/notation.md", "python")
    exec(example, {})
    assert capsys.readouterr().out.startswith("[('C4', 4.0), ('D4', ")
