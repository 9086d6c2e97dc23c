"""A program that follows the manual of an earlier release keeps working."""

import json
import re
import shlex
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner
from music21 import converter

from scoreseek.cli.main import commands
from scoreseek.melody.files import read_text
from scoreseek.melody.interpret import interpret
from tests.test_docs import ROOT, example_files  # noqa: F401

_, *PARTS = re.split(
    r"^## (.*)\n", (ROOT / "tests/fixtures/examples-0.1.0.md").read_text("utf-8"), flags=re.M
)
EXAMPLES = dict(zip(PARTS[::2], PARTS[1::2], strict=True))


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", EXAMPLES[page], re.M | re.S)


def run(line):
    result = CliRunner().invoke(commands, shlex.split(line)[1:], catch_exceptions=False)
    assert (line, result.exit_code) == (line, 0), result.output
    return result.stdout


def has_shape(value, example):
    """Whether it has the example's keys and types. More keys may have been added."""
    if isinstance(example, dict):
        return all(key in value and has_shape(value[key], example[key]) for key in example)
    if isinstance(example, list):
        return bool(value) and has_shape(value[0], example[0])
    return type(value) is type(example)


@pytest.mark.usefixtures("example_files")
def test_the_commands_run_and_print_the_same_json():
    printed = {line: run(line) for line in "".join(blocks("command-line.md", "sh")).splitlines()}
    answers = [output for line, output in printed.items() if "--json" in line]
    answers.append(run("scoreseek pages search book.scoreseek clef.C --json"))
    for answer, example in zip(answers, blocks("command-line.md", "json"), strict=True):
        assert has_shape(json.loads(answer), json.loads(example)), answer


@pytest.mark.usefixtures("example_files")
def test_the_python_example_and_then_the_exports(capsys):
    exec(*blocks("command-line.md", "python"), {})
    assert capsys.readouterr().out.startswith("Ode to Joy False\nf1r 1 1.0 ['note.semibrevis-L3', ")
    Path("study.scoreseek").rename("masses.scoreseek")
    exec(*blocks("bringing-and-taking.md", "python"), {})
    assert "intervals(+2 +2 -3)" in Path("report.html").read_text("utf-8")
    assert sorted(path.name for path in Path("mei").iterdir()) == ["f1r.mei", "f1v.mei"]


def test_the_melody_file_and_its_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("take.mid", "first take.mid"):
        converter.parse("tinyNotation: 4/4 c4 e g c' b g d B c1").write("midi", name)
    exec(*blocks("melody-files.md", "python"), names := {})
    assert (names["melody"].sources["metre"], len(names["melody"].notes)) == ("user", 9)
    Path("labels.csv").write_text(blocks("melody-files.md", "text")[1])
    run("scoreseek melodies add a.scoreseek 'first take.mid' --labels labels.csv")
    assert "Greensleeves" in run("scoreseek melodies identify a.scoreseek take.mid")


def test_the_typed_melodies():
    lines = "".join([*blocks("melodies.md", "text"), blocks("melody-files.md", "text")[0]]).splitlines()
    twinkle = [60, 60, 67, 67, 69, 69, 67]
    expected = [twinkle, twinkle, [67, 72, 76, 72, 76, 74, 72, 69, 67], [65, 67, 69, 70, 69]]
    assert [[note.pitch for note in interpret(read_text(line)).notes] for line in lines] == expected


def test_the_decoder():
    exec(*blocks("methods/manuscripts.md", "python"), names := {})
    assert names["lattice"].reading().best == ("note.minima-S3",)


def test_the_queries_and_the_python_names(indexed):
    queries = re.findall(r"^\| `(.*?)` \|", EXAMPLES["queries.md"], re.M)
    hits = {query: len(indexed.search(query).hits(threshold=0.5)) for query in queries}
    assert (len(hits), hits["note.minima"]) == (9, 4)
    rows = [re.findall(r"`(.*?)`", row) for row in EXAMPLES["Python names"].splitlines() if "`" in row]
    assert len(rows) == 7
    for part, *names in rows:
        assert [name for name in names if not hasattr(eval(part, {"project": indexed}), name)] == []


def test_the_scripts_are_still_there():
    """They install, train or measure for minutes, so they are only looked for."""
    (lines,) = blocks("Scripts, from several pages", "sh")
    modules, files = set(re.findall(r"-m (\S+)", lines)), set(re.findall(r"packaging/\S+", lines))
    assert modules and files
    assert [module for module in modules if not find_spec(module)] == []
    assert [file for file in files if not (ROOT / file).exists()] == []
