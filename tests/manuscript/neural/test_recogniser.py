import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from scoreseek.errors import InputError
from scoreseek.manuscript.decoding import ctc_decoder
from scoreseek.manuscript.evaluation import evaluate
from scoreseek.manuscript.neural.inputs import ink_of
from scoreseek.manuscript.neural.recogniser import NETWORK_FILE, NeuralRecogniser
from scoreseek.manuscript.staff import SPACING, STRIP_HEIGHT, Staff, unzoomed
from scoreseek.manuscript.synthesis import Synthesiser
from scoreseek.metrics import symbol_error_rate
from tests.benchmarks.handwritten import labelled_staves
from tests.benchmarks.recognition import read_labelled


@pytest.fixture(scope="module")
def recogniser(shipped):
    return NeuralRecogniser(shipped)


@pytest.fixture(scope="module")
def samples():
    synthesiser = Synthesiser(400, seed=12345)
    return [synthesiser.sample() for _ in range(150)]


def test_simulated_staves_are_read_with_each_symbol_in_its_place(recogniser, samples):
    readings = [recogniser.reading(sample.strip) for sample in samples]
    pairs = list(zip(samples, readings, strict=True))
    assert symbol_error_rate((sample.tokens, reading.best) for sample, reading in pairs) < 0.15
    distances = [
        abs((slot.left + slot.right) / 2 - centre)
        for sample, reading in pairs
        if reading.best == sample.tokens
        for slot, centre in zip((slot for slot in reading.slots if slot.best), sample.centres, strict=True)
    ]
    assert len(distances) > 50
    assert np.percentile(distances, 95) < SPACING * 0.75


def test_the_width_of_the_notes_is_told(recogniser, samples):
    ratios = [recogniser.look(sample.strip)[1] / sample.note_width for sample in samples if sample.tokens]
    assert np.percentile(np.abs(np.log(ratios)), 80) < 0.3


def test_small_writing_is_read_again_at_twice_the_width(recogniser):
    synthesiser = Synthesiser(480, seed=5)
    drawn = (synthesiser.sample("chant", widen=True) for _ in range(200))
    # Notes that are this wide were drawn at double width, since no chant hand has them so large.
    small = [sample for sample in drawn if 7 < sample.note_width < 8.5]
    zoomed = [np.repeat(sample.strip, 2, axis=0) for sample in small]

    def error(lattices):
        readings = (lattice.reading().best for lattice in lattices)
        return symbol_error_rate(zip((sample.tokens for sample in small), readings, strict=True))

    twice, decoder = list(map(recogniser.lattice, zoomed)), ctc_decoder(recogniser.vocabulary, 2)
    assert np.median([lattice.frame_width for lattice in twice]) == 1
    assert error(twice) < error(decoder.lattice(recogniser.look(unzoomed(strip))[0]) for strip in zoomed)


def test_a_widened_strip_keeps_the_hairlines_of_a_fine_scan():
    page = np.full((400, 800), 220, np.uint8)
    page[:, ::4] = 20  # an eighth of a space apart
    strip = Staff(((200, 300, 32), (600, 300, 32))).to_read(page)
    assert unzoomed(strip).std() < 0.6 * unzoomed(strip, 2).std()
    assert unzoomed(strip, 2).shape == (STRIP_HEIGHT, 2 * unzoomed(strip).shape[1])


def test_each_frame_is_a_distribution(recogniser, samples):
    scores = recogniser.look(samples[0].strip[:, :333]).scores
    assert scores.shape == (167, 1 + len(recogniser.vocabulary))
    assert np.exp(scores).sum(axis=1) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("width", [1, 50, 3000])
@pytest.mark.parametrize("level", [0, 255])
def test_an_empty_strip_holds_nothing(recogniser, width, level):
    assert recogniser.reading(np.full((STRIP_HEIGHT, width), level, np.uint8)).best == ()


def test_uneven_light_leaves_the_ink_as_it_was(samples):
    strip = samples[0].strip
    shaded = (strip * np.linspace(0.5, 1, strip.shape[1])).astype(np.uint8)
    assert np.abs(ink_of(shaded) - ink_of(strip)).mean() < 0.02


def test_a_damaged_network_is_named(shipped):
    with pytest.raises(InputError, match="damaged"):
        NeuralRecogniser(replace(shipped, files={NETWORK_FILE: b"not a network"}))


def test_a_vocabulary_that_does_not_fit_the_network_is_refused(shipped):
    with pytest.raises(InputError, match="damaged"):
        NeuralRecogniser(replace(shipped, vocabulary=(*shipped.vocabulary, "neume.pes-L2")))


def test_reading_never_imports_torch():
    code = "import sys, scoreseek.manuscript.neural.recogniser; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_the_shipped_model_is_small_and_states_its_licence(shipped):
    assert len(shipped.files[NETWORK_FILE]) < 15e6
    assert shipped.provenance["licence"] == "CC BY-NC-SA 4.0"


def test_real_handwriting_is_read(shipped, real_data):
    result = evaluate(read_labelled(labelled_staves(real_data, "guide"), shipped))
    assert result.symbol_error < 0.1
    assert result.searches[0].index.ap > 0.95
