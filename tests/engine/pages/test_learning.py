from contextlib import nullcontext

import PIL.Image
import pytest

from scoreseek.engine import extras
from scoreseek.engine.pages import learning
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.manuscript import correction
from scoreseek.manuscript.synthesis import draw_page
from tests.songbook import PAGES, write_songbook

needs_torch = pytest.mark.skipif(not extras.is_installed("train"), reason="needs the train extra")


@pytest.fixture
def transcribed(indexed, songbook):
    indexed.pages.add([write_songbook(songbook, transcribed=PAGES)])
    return indexed


@needs_torch
def test_a_model_that_is_no_better_is_not_kept(transcribed):
    for staff in transcribed.pages.known_staves():
        transcribed.staves.correct(staff.id, correction.accept_all(staff.recognised))
    learnt = transcribed.learning.learn_hand(steps=2)
    assert (learnt.trained, learnt.held_out, learnt.before, learnt.key) == (0, 4, 0, None)
    assert list(transcribed.models.names()) == ["neural", "hmm"]


@needs_torch
@pytest.mark.parametrize(("after", "kept"), [((0.04, 5.0), True), ((0.04, 5.9), False), ((0.05, 5.0), False)])
def test_a_tie_goes_to_the_new_model_only_if_it_is_clearly_surer(transcribed, monkeypatch, after, kept):
    verdicts = iter([(0.04, 6.0), after])
    monkeypatch.setattr(learning, "_judge", lambda checks: next(verdicts))
    transcribed.learning.learn_hand(steps=1)
    assert (transcribed.models.key_for(1) != "neural") == kept


@needs_torch
def test_every_known_staff_judges_a_trial_that_was_not_given_it(transcribed, monkeypatch):
    from scoreseek.manuscript.neural import training

    given, judged = [], []
    monkeypatch.setattr(training, "learn", lambda base, samples, *_, **__: given.append(samples) or base)
    monkeypatch.setattr(learning, "load_recogniser", lambda model: {truth for _, truth in given[-1]})
    monkeypatch.setattr(learning, "_judge", lambda checks: judged.append(checks) or (1 / len(judged), 0))
    learnt = transcribed.learning.learn_hand()
    assert (learnt.trained, learnt.held_out, [len(samples) for samples in given]) == (4, 4, [2, 2, 4])
    assert [truth in learnt_from for learnt_from, (_, truth) in judged[1]] == [False] * 4


@needs_torch
def test_a_model_that_nothing_can_judge_is_kept_but_not_put_to_use(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "FEWEST_UNKNOWN", 4)
    with Project(tmp_path / "unknown.scoreseek", create=True) as project:
        project.pages.add([write_songbook(tmp_path / "songbook")])
        learnt = project.learning.learn_hand(steps=2)
        assert (learnt.trained, learnt.self_taught, learnt.held_out, learnt.key) == (0, 4, 0, None)
        assert project.pages.pending() == []
        assert project.models.names()[learnt.unmeasured] == "songbook, self-taught"
        assert project.pages.known_staves() == []


@pytest.fixture
def taught(transcribed, tmp_path, monkeypatch):
    """The songbook and a second book, after learning that is judged a success."""
    (other := tmp_path / "other").mkdir()
    PIL.Image.fromarray(draw_page(PAGES["f1v"][::-1], seed=2)).save(other / "1.png", compress_level=1)
    transcribed.pages.add([other])
    verdicts = iter([(0.2, 6.0), (0.1, 3.0)])
    monkeypatch.setattr(learning, "_judge", lambda checks: next(verdicts))
    return transcribed, transcribed.learning.learn_hand(steps=1)


@needs_torch
def test_a_learnt_model_reads_only_the_book_that_judged_it(taught, tmp_path):
    project, learnt = taught
    assert project.pages.pending() == [1, 2]
    assert project.models.keys() == {1: learnt.key, 2: "neural"}
    assert [(trial.book.id, trial.staves, trial.adopted) for trial in learnt.trials] == [(1, 4, True)]
    project.pages.remove([3])
    project.models.export_file(tmp_path / "hand.model")
    assert (tmp_path / "hand.model").read_bytes() == project.models.load(learnt.key).data


@needs_torch
def test_evaluation_names_the_training_staves_even_in_another_project(taught, songbook, tmp_path):
    project, learnt = taught
    project.models.export_file(tmp_path / "hand.model", learnt.key)
    first = project.pages.known_staves()[0]
    project.staves.correct(first.id, correction.choose(first.reading, 1, "note.fusa-L1"))
    assert project.learning.evaluate().seen == 4
    with Project(tmp_path / "second.scoreseek", create=True) as second:
        second.models.use(second.models.import_file(tmp_path / "hand.model"))
        second.pages.add([songbook / "f1v.png", songbook / "f1r.png"])
        result = second.learning.evaluate()
    assert (result.staves, result.seen) == (4, 4)
    assert result.caveats[0].startswith("The model was trained on 4 staves here")


@needs_torch
def test_too_few_staves_are_refused(indexed):
    with pytest.raises(InputError, match="confirm 2 more staves"):
        indexed.learning.learn_hand()


def test_a_staff_that_the_transcription_lacks_counts_as_errors(indexed, songbook):
    (songbook / "f1r.agnostic").write_text(" ".join(PAGES["f1r"][0]))
    indexed.pages.add([songbook])
    extra = len(PAGES["f1r"][1]) / len(PAGES["f1r"][0])
    assert indexed.learning.evaluate().symbol_error == pytest.approx(extra, abs=0.15)


def test_only_staves_that_nobody_vouches_for_are_suggested(indexed):
    indexed.models.use("hmm")  # which has doubts about any handwriting
    indexed.pages.index()
    assert {(staff.page, staff.number) for staff in indexed.learning.suggestions()} == {(2, 1), (2, 2)}


def test_a_missing_extra_is_named_with_its_command(transcribed, monkeypatch):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r'-m pip install .*"onnx.*"torch'):
        transcribed.learning.train("neural", "scribe")


@pytest.mark.parametrize(("script", "complaint"), [("exit 0", None), ("echo no room >&2; exit 1", "no room")])
def test_installing_an_extra_calls_pip_and_passes_on_its_complaint(tmp_path, monkeypatch, script, complaint):
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\necho "$@" > "{tmp_path}/call"\nsleep 0.3\n{script}\n')
    python.chmod(0o755)
    monkeypatch.setattr("sys.executable", str(python))
    with pytest.raises(InputError, match=complaint) if complaint else nullcontext():
        extras.install("train")
    assert (tmp_path / "call").read_text().split() == [
        "-m",
        "pip",
        "install",
        "--only-binary=:all:",
        *extras.requirements("train"),
    ]
