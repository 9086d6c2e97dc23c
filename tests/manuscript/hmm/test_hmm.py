"""The HMM recogniser, trained on simulated strips of three plain shapes."""

import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from scoreseek.engine.pages.models import shipped
from scoreseek.errors import InputError
from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.hmm import train_hmm
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.recogniser import load_recogniser
from scoreseek.manuscript.staff import MARGIN, STRIP_HEIGHT, row_of
from scoreseek.notation.tokens import split_token, token_of
from scoreseek.progress import Cancelled
from tests.benchmarks.hmm import cut_pages, read_pages

NEVER_SEEN, SEEN_ONCE = "note.minima-L4", "barline-L1"
COMMON = [token_of(shape, step) for shape in ("note.minima", "note.square") for step in range(1, 6)]


def draw(tokens, seed):
    """A strip with uneven spacing, and each symbol's centre column."""
    random = np.random.default_rng(seed)
    centres = MARGIN + np.cumsum(random.integers(12, 24, len(tokens)))
    strip = np.full((STRIP_HEIGHT, 2 * MARGIN + 24 * len(tokens) + 24), 220, np.uint8)
    strip[[int(row_of(step)) for step in range(0, 9, 2)], MARGIN:-MARGIN] = 110
    for (shape, step), x in zip(map(split_token, tokens), centres.tolist(), strict=True):
        y = int(row_of(step))
        if shape == "note.minima":
            cv2.circle(strip, (x, y), 4, 30)
            cv2.line(strip, (x, y - 4), (x, y - 20), 30)
        else:
            cv2.rectangle(strip, (x - 3, y - (3 if shape == "note.square" else 32)), (x + 3, y + 3), 30, -1)
    noisy = cv2.GaussianBlur(strip, (0, 0), 0.6) + random.normal(0, 6, strip.shape)
    return noisy.clip(0, 255).astype(np.uint8), centres


def sample(seed, *extra):
    tokens = np.random.default_rng(seed).choice(COMMON, 12).tolist()
    tokens[6:6] = extra
    return draw(tokens, seed)[0], tuple(tokens)


@pytest.fixture(scope="module")
def trained():
    reports = []
    model = train_hmm(
        [sample(0, SEEN_ONCE), *map(sample, range(1, 24))], lambda *report: reports.append(report)
    )
    return Model.from_bytes(model.to_bytes()), reports


@pytest.fixture(scope="module")
def recogniser(trained):
    return load_recogniser(trained[0])


def test_it_reads_new_staves_and_places_their_symbols(recogniser):
    for seed in range(100, 105):
        tokens = sample(seed)[1]
        strip, centres = draw(tokens, seed)
        lattice = recogniser.lattice(strip)
        assert lattice.reading().best == tokens
        slots = [slot for slot in lattice.reading().slots if slot.best]
        assert all(
            slot.left <= x < slot.right <= slot.left + 20 for slot, x in zip(slots, centres, strict=True)
        )
        assert lattice.posteriorgram().values.sum(axis=0) == pytest.approx(np.ones(strip.shape[1]))


@pytest.mark.parametrize("token", [SEEN_ONCE, NEVER_SEEN])
def test_it_reads_a_symbol_seen_once_and_a_known_shape_at_a_new_position(recogniser, token):
    strip, tokens = sample(200, token)
    assert recogniser.lattice(strip).reading().best == tokens


def test_blank_and_tiny_strips_hold_nothing(recogniser):
    for strip in draw([], 0)[0], np.zeros((STRIP_HEIGHT, 1), np.uint8):
        assert recogniser.lattice(strip).reading().best == ()


def test_progress_counts_through_training_and_tuning(trained):
    reports = [report for report in trained[1] if report[2] != "Measuring staves"]
    assert [done for done, _, _ in reports] == list(range(reports[0][1]))
    assert "Tuning the posterior scale" in {activity for _, _, activity in reports}


def test_training_can_be_cancelled():
    def cancel(done, total, activity):
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        train_hmm([sample(0)], cancel)


def test_one_staff_is_enough_and_one_that_cannot_fit_is_left_out():
    strip, tokens = sample(0)
    model = train_hmm([(strip, tokens), (strip[:, :20], ("custos-L1",) * 12)])
    assert "custos-L1" not in model.vocabulary
    assert load_recogniser(model).lattice(strip).reading().best == tokens


def test_a_transcription_of_an_empty_image_trains_without_error():
    model = train_hmm([(np.full((STRIP_HEIGHT, 40), 255, np.uint8), ("dot-S1",) * 13)])
    assert "dot-S1" in load_recogniser(model).vocabulary


@pytest.mark.parametrize("samples", [[], [(sample(0)[0], ())]])
def test_nothing_to_train_on(samples):
    with pytest.raises(InputError, match="nothing to train on"):
        train_hmm(samples)


@pytest.mark.parametrize(
    "name", ["lengths", "grams", "projection", "means", "leave", "gap_means", "gap_shares"]
)
@pytest.mark.parametrize("damage", [lambda a: a[..., :-1], lambda a: a * np.nan, lambda a: a.astype(object)])
def test_a_damaged_model_is_refused(trained, name, damage):
    model, buffer = trained[0], io.BytesIO()
    np.save(buffer, damage(np.load(io.BytesIO(model.files[f"{name}.npy"]))))
    with pytest.raises(InputError, match="damaged"):
        load_recogniser(replace(model, files={**model.files, f"{name}.npy": buffer.getvalue()}))


def test_an_unknown_kind_of_model_is_refused(trained):
    with pytest.raises(InputError, match="unknown kind"):
        load_recogniser(replace(trained[0], kind="oracle"))


def test_reading_needs_no_training_library():
    script = """
import sys, numpy
from scoreseek.engine.pages.models import shipped
shipped("hmm").recogniser.lattice(numpy.zeros((80, 99), numpy.uint8)).reading()
sys.exit(any(name in sys.modules for name in ("hmmlearn", "sklearn", "torch")))
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[3])


def test_the_shipped_model_on_whole_printed_pages(real_data):
    model = shipped("hmm").model
    assert model.provenance["licence"] == "CC BY-NC-SA 4.0"
    result = evaluate(read_pages(cut_pages(real_data.glob("manuscripts/seils/test/*.jpg")), model))
    assert result.symbol_error <= 0.05
    assert [search.index.mean_ap > search.best.mean_ap for search in result.searches] == [True] * 5
