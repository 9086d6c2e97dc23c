import itertools
import zlib
from dataclasses import replace

import cv2
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from scoreseek.errors import InputError  # noqa: E402
from scoreseek.manuscript.neural import training  # noqa: E402
from scoreseek.manuscript.neural.batches import nearest_school  # noqa: E402
from scoreseek.manuscript.neural.network import Network, Sizes, model_of, network_of  # noqa: E402
from scoreseek.manuscript.neural.recogniser import NETWORK_FILE, NeuralRecogniser  # noqa: E402
from scoreseek.manuscript.neural.trainer import Trainer, ctc_loss  # noqa: E402
from scoreseek.manuscript.neural.training import learn, symbol_error  # noqa: E402
from scoreseek.manuscript.neural.vocabulary import Vocabulary  # noqa: E402
from scoreseek.manuscript.synthesis import Synthesiser  # noqa: E402
from scoreseek.progress import Cancelled  # noqa: E402


@pytest.fixture(scope="module")
def staves():
    """Simulated staves whose widest gap is given a sign that no model knows: a heavy cross."""
    synthesiser, staves = Synthesiser(200, seed=7), []
    for _ in range(28):
        sample = synthesiser.sample("baroque")
        after = np.diff(sample.centres).argmax() + 1
        column = round(np.mean(sample.centres[after - 1 : after + 1]))
        strip = np.insert(sample.strip, [column] * 24, sample.strip[:, [column]], axis=1)
        cv2.drawMarker(strip, (column + 12, 40), int(strip.min()), cv2.MARKER_TILTED_CROSS, 14, 3)
        staves.append((strip, [*sample.tokens[:after], "signum-L3", *sample.tokens[after:]]))
    return staves


def test_a_new_shape_is_learnt_and_read_on_other_staves(shipped, staves):
    curve = []
    model = learn(shipped, staves[:12], held_out=staves[12:], watch=curve.append, steps=130)
    recogniser = NeuralRecogniser(model)
    assert sum("signum-L3" in recogniser.reading(strip).best for strip, _ in staves[12:]) >= 12
    assert curve[-1].done == 1
    assert curve[-1].loss < curve[0].loss
    assert curve[-1].error < curve[0].error
    assert model.provenance["data"].endswith("then 12 transcribed staves")


def test_the_shipped_network_in_integers_reads_as_its_weights_do(shipped):
    unrounded = model_of(network_of(shipped, Vocabulary(shipped.vocabulary)).eval(), shipped.settings, {})
    reader, synthesiser = NeuralRecogniser(unrounded), Synthesiser(400, seed=5)
    strips = [synthesiser.sample().strip for _ in range(30)]
    assert symbol_error(shipped, [(strip, reader.reading(strip).best) for strip in strips]) < 0.02


def test_a_new_shape_changes_no_reading_until_it_is_learnt(shipped, staves):
    network = network_of(shipped, Vocabulary(shipped.vocabulary).grown(["signum-L3"])).eval()
    old, new = NeuralRecogniser(shipped), NeuralRecogniser(model_of(network, shipped.settings, {}))
    assert new.reading(staves[0][0]).best == old.reading(staves[0][0]).best


def test_a_model_learns_from_its_own_readings_alone_or_beside_transcriptions(shipped, staves):
    strips = [strip for strip, _ in staves[2:16]]
    for known, source in (([], "14 untranscribed"), (staves[:2], "14 untranscribed and 2 transcribed")):
        model = learn(shipped, known, steps=5, unlabelled=strips)
        assert model.provenance["data"].endswith(f"then {source} staves")
        assert model.files[NETWORK_FILE] != shipped.files[NETWORK_FILE]
    alone = learn(shipped, staves[:2], steps=5)
    assert alone.files[NETWORK_FILE] != model.files[NETWORK_FILE]


def test_a_slow_machine_learns_the_same(shipped, staves, monkeypatch):
    monkeypatch.setattr(training, "steps_for", lambda staves: 3)
    quick, hours = learn(shipped, staves[:2]), itertools.count(step=3600)
    monkeypatch.setattr("time.monotonic", lambda: next(hours))
    assert learn(shipped, staves[:2]).files == quick.files


def test_blank_staves_teach_nothing(shipped):
    with pytest.raises(InputError, match="nothing to learn from"):
        learn(shipped, [], unlabelled=[np.full((80, 300), 200, np.uint8)] * 6)


@pytest.mark.parametrize("school", ["chant", "baroque", "white"])
def test_the_simulated_staves_come_from_the_school_of_the_real_ones(school):
    synthesiser = Synthesiser(480, seed=9)
    assert nearest_school(synthesiser.sample(school) for _ in range(10)) == school


def test_a_symbol_seen_once_and_off_the_strip_joins_the_vocabulary(shipped, staves):
    model = learn(shipped, [(staves[0][0], ["signum-L12"])], steps=1)
    assert model.vocabulary[: len(shipped.vocabulary)] == shipped.vocabulary
    assert {"signum-L12", "signum-S2"} <= set(NeuralRecogniser(model).vocabulary)


def test_growing_the_vocabulary_keeps_the_old_scores(shipped):
    vocabulary, ink = Vocabulary(shipped.vocabulary), torch.rand(1, 1, 80, 32)
    old = network_of(shipped, vocabulary).eval()(ink)
    new = network_of(shipped, vocabulary.grown(["signum-L12"])).eval()(ink)
    for before, after in zip(old[:2], new[:2], strict=True):
        assert after.shape[2] == before.shape[2] + 1
        assert torch.allclose(after[:, :, :-1], before, atol=1e-4)


def test_more_depth_and_zoom_keep_the_old_scores(shipped):
    vocabulary, ink, sizes = Vocabulary(shipped.vocabulary), torch.rand(1, 1, 80, 32), Sizes.of(shipped)
    old = network_of(shipped, vocabulary).eval()(ink)
    grown = network_of(shipped, vocabulary, replace(sizes, zoom=2, depth=sizes.depth + 1)).eval()
    new = grown(ink.repeat_interleave(2, 2).repeat_interleave(2, 3))
    assert all(torch.allclose(new[output], old[output], atol=1e-3) for output in (0, 1, 3))


def test_a_model_of_the_first_release_still_learns(shipped, staves):
    network = Network(Vocabulary(shipped.vocabulary), Sizes()).eval()
    inner = {
        name: value
        for name, value in network.state_dict().items()
        if not name.startswith(("shapes", "details"))
    }
    layout = str(sorted((name, tuple(value.shape)) for name, value in inner.items()))
    assert zlib.crc32(layout.encode()) == 394800441  # of the names and shapes in that release's weights
    old = replace(model_of(network, {}, {}), settings={"temperature": 1.0})
    assert Sizes.of(learn(old, staves[:2], steps=1)) == Sizes()


def test_a_model_with_more_pixels_a_space_learns(shipped, staves):
    sizes = Sizes(zoom=2, fine=6, coarse=8, column=10)
    model = model_of(Network(Vocabulary(shipped.vocabulary), sizes).eval(), shipped.settings, {})
    learnt = learn(model, staves[:2], steps=2)
    assert Sizes.of(learnt) == sizes
    assert learnt.files[NETWORK_FILE] != model.files[NETWORK_FILE]


def test_the_loss_over_some_labels_has_the_gradient_of_the_loss_over_all():
    logits = torch.randn(12, 2, 9, dtype=torch.float64, requires_grad=True)
    targets, lengths = torch.tensor([[1, 2, 2], [3, 1, 1]]), [3, 2]
    full = torch.nn.functional.ctc_loss(logits.log_softmax(2), targets, [12, 12], lengths, reduction="sum")
    part = ctc_loss(logits.log_softmax(2)[:, :, :4], targets, lengths)
    assert part.item() == pytest.approx(full.item())
    assert torch.allclose(*(torch.autograd.grad(loss, logits)[0] for loss in (part, full)))


def test_a_non_finite_batch_spoils_no_weight(shipped):
    trainer = Trainer(network_of(shipped, Vocabulary(shipped.vocabulary)), memory=10, seed=0)
    trainer.network.stem.register_forward_hook(lambda module, inputs, output: output * float("nan"))
    trainer.step([Synthesiser(200, seed=0).sample()], 208, rate=0.001)
    for network in (trainer.network, trainer.average):
        assert all(value.isfinite().all() for value in network.state_dict().values())


def test_learning_can_be_cancelled(shipped, staves):
    def cancel(done, total, activity):
        raise Cancelled

    with pytest.raises(Cancelled):
        learn(shipped, staves, cancel)


def test_what_cannot_be_learnt_from_is_named(shipped, staves):
    with pytest.raises(InputError, match="nothing to learn from"):
        learn(shipped, [(staves[0][0], []), (staves[0][0], ["dot-S1"] * 500)])
    with pytest.raises(InputError, match="only a neural model"):
        learn(replace(shipped, kind="hmm"), staves)
    with pytest.raises(InputError, match="cannot be trained further"):
        learn(replace(shipped, files={NETWORK_FILE: shipped.files[NETWORK_FILE]}), staves)
