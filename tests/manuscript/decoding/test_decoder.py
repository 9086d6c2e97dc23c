"""The decoder against full enumeration of every path through a few frames."""

import itertools
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scoreseek.manuscript.decoding import Decoder, NGram, Topology, ctc_decoder, ctc_lattice
from scoreseek.manuscript.decoding.ngram import EDGE, count_grams
from scoreseek.manuscript.reading import Slot
from scoreseek.notation.tokens import GAP

TOKENS = (GAP, "a", "b")
seeds = st.integers(0, 2**32 - 1)
examples = settings(max_examples=40, deadline=None, derandomize=True)


def ctc_paths(probabilities):
    """Each labelling of the frames, as its (label, start, end) runs, with its probability."""
    frames = len(probabilities)
    for labels in itertools.product(range(3), repeat=frames):
        ends = np.cumsum([len(list(run)) for _, run in itertools.groupby(labels)])
        runs = tuple((labels[start], start, end) for start, end in itertools.pairwise([0, *ends]))
        yield runs, probabilities[range(frames), labels].prod()


def hmm_paths(likelihoods, topology, ngram, start=0, history=0, after_gap=False):
    """Each way to cut the frames from `start` into symbols and gaps, summed over state alignments."""
    if start == len(likelihoods):
        yield (), ngram.probability[history, EDGE]
        return
    first = np.cumsum([0, 1, *topology.lengths])
    for label, end in itertools.product(range(after_gap, 3), range(start + 1, len(likelihoods) + 1)):
        chain, weight = range(first[label], first[label + 1]), 0
        for states in itertools.combinations_with_replacement(chain, end - start):
            if set(states) == set(chain):
                stays = [topology.stay[a] for a, b in itertools.pairwise(states) if a == b]
                weight += likelihoods[range(start, end), states].prod() * np.prod(stays)
        weight *= topology.leave[chain].prod() * (ngram.probability[history, label] if label else 1)
        following = ngram.after[history, label] if label else history
        for runs, rest in (
            hmm_paths(likelihoods, topology, ngram, end, following, not label) if weight else ()
        ):
            yield ((label, start, end), *runs), weight * rest


def frame_labels(runs, reach):
    """A gap's frame goes to the nearer symbol within reach, and to the left one on a tie."""
    symbols = [run for run in runs if run[0]]
    for frame in range(runs[-1][2]):
        distances = [(max(start - frame, frame - end + 1, 0), start, label) for label, start, end in symbols]
        distance, _, label = min(distances, default=(0, 0, 0))
        yield label if distance <= reach else 0


def tokens_of(runs):
    return tuple(TOKENS[label] for label, _, _ in runs if label)


def check_against(paths, lattice):
    total = sum(paths.values())
    expected, summed, best = np.zeros((3, lattice.frames[-1])), defaultdict(float), defaultdict(float)
    for runs, weight in paths.items():
        expected[list(frame_labels(runs, lattice.reach)), range(expected.shape[1])] += weight / total
        summed[tokens_of(runs)] += weight / total
        best[tokens_of(runs)] = max(best[tokens_of(runs)], weight)

    posteriorgram, reading = lattice.posteriorgram(), lattice.reading()
    rows = [TOKENS.index(token) for token in posteriorgram.tokens]
    assert posteriorgram.values == pytest.approx(expected[rows], abs=1e-5)
    assert posteriorgram.values.sum(axis=0) == pytest.approx(1)
    for label, token in enumerate(TOKENS[1:], 1):
        spotted = reading.spots[token].probability if token in reading.spots else 0
        assert spotted == pytest.approx(expected[label].max(), abs=1e-4)

    ranked = sorted(best, key=best.get, reverse=True)[:4]
    likeliest = (slot.choices[0][0] for slot in reading.slots)
    assert reading.best == (tuple(filter(None, likeliest)) if lattice.by_consensus else ranked[0])
    assert [path.tokens for path in lattice.paths(4)] == ranked
    assert [path.probability for path in lattice.paths(4)] == pytest.approx(
        [summed[tokens] for tokens in ranked], abs=1e-5
    )

    for slot in reading.slots:
        probabilities = [probability for _, probability in slot.choices]
        assert probabilities == sorted(probabilities, reverse=True)
        assert sum(probabilities) == pytest.approx(1)
        assert slot.best in dict(slot.choices)
        assert 0 <= slot.left < slot.right <= lattice.frames[-1] * lattice.frame_width
    for token in TOKENS[1:]:
        in_slots = sum(dict(slot.choices).get(token, 0) for slot in reading.slots)
        assert in_slots == pytest.approx(
            sum(p * tokens.count(token) for tokens, p in summed.items()), abs=0.002
        )


@examples
@given(seeds, st.integers(1, 6), st.sampled_from([4, 8, 32]))
def test_ctc_sums_over_alignments(seed, frames, frame_width):
    probabilities = np.random.default_rng(seed).dirichlet([2, 0.7, 0.7], frames)
    lattice = ctc_decoder(TOKENS[1:], frame_width, beam=0.0).lattice(np.log(probabilities))
    check_against(dict(ctc_paths(probabilities)), lattice)


@examples
@given(seeds, st.integers(1, 5), st.tuples(st.integers(1, 3), st.integers(1, 2)), st.integers(2, 3))
def test_hmm_with_ngram_sums_over_paths(seed, frames, lengths, order):
    random = np.random.default_rng(seed)
    stay = random.uniform(0.1, 0.9, 1 + sum(lengths))
    topology = Topology(TOKENS[1:], lengths, stay, 1 - stay, frame_width=2)
    ngram = NGram.from_counts(count_grams(random.integers(1, 3, (3, 4)).tolist(), order), 2)
    scores = random.normal(0, 2, (frames, len(stay)))
    lattice = Decoder(topology, ngram, beam=0.0).lattice(scores)
    check_against(dict(hmm_paths(np.exp(scores), topology, ngram)), lattice)


@examples
@given(seeds)
def test_leaving_out_the_symbols_outside_the_beam_changes_no_posterior(seed):
    random, symbols = np.random.default_rng(seed), list("abcdefgh")
    scores = random.normal([4, *random.choice([0, -12, -30], 8)], 3, (30, 9)).astype(np.float32)
    scores -= np.logaddexp.reduce(scores, axis=1, keepdims=True)
    whole = ctc_decoder(symbols, 2).lattice(scores).posteriorgram()
    short = ctc_lattice(symbols, scores, 2).posteriorgram()
    rows = dict(zip(short.tokens, short.values, strict=True))
    for token, values in zip(whole.tokens, whole.values, strict=True):
        assert rows.get(token, np.zeros(30)) == pytest.approx(values, abs=0.001)


@examples
@given(seeds)
def test_the_beam_changes_posteriors_little(seed):
    scores = np.random.default_rng(seed).normal([4, 0, 0], 4, (30, 3))
    exact, pruned = (ctc_decoder(TOKENS[1:], **beam).lattice(scores) for beam in ({"beam": 0.0}, {}))
    assert len(pruned.score) < len(exact.score)
    assert pruned.posteriorgram().values == pytest.approx(exact.posteriorgram().values, abs=0.002)


def spikes(frames, *peaks):
    """Log-posteriors that are blank but for (frame, label, probability)."""
    probabilities = np.full((frames, 3), 1e-12)
    for frame, label, probability in peaks:
        probabilities[frame, label] = probability
    probabilities[:, 0] = np.maximum(1 - probabilities.sum(axis=1), 1e-12)
    return np.log(probabilities)


def test_a_spike_spread_over_frames_keeps_its_mass():
    reading = ctc_decoder(TOKENS[1:]).lattice(spikes(20, (9, 1, 0.6), (10, 1, 0.6))).reading()
    spot = reading.spots["a"]
    assert spot.probability == pytest.approx(1 - 0.4 * 0.4)
    assert (spot.left + spot.right) / 2 == 40
    assert [slot.choices[0] for slot in reading.slots] == [("a", pytest.approx(0.84))]


def test_slots_hold_rivals_and_doubtful_symbols():
    peaks = (3, 1, 0.7), (3, 2, 0.3), (10, 2, 0.2), (17, 1, 1.0)
    reading = ctc_decoder(TOKENS[1:]).lattice(spikes(22, *peaks)).reading()
    assert reading.slots == (
        Slot(4, 24, (("a", pytest.approx(0.7)), ("b", pytest.approx(0.3))), "a"),
        Slot(32, 52, ((GAP, pytest.approx(0.8)), ("b", pytest.approx(0.2))), GAP),
        Slot(60, 80, (("a", 1.0),), "a"),
    )


def test_close_neighbours_share_the_gap_between_them():
    (path,) = ctc_decoder(TOKENS[1:]).lattice(spikes(12, (3, 1, 1.0), (6, 1, 1.0))).paths(1)
    assert (path.tokens, path.columns) == (("a", "a"), ((4, 20), (20, 36)))


@pytest.mark.parametrize("frames", [0, 1, 50])
def test_a_blank_staff_has_no_symbols(frames):
    lattice = ctc_decoder(TOKENS[1:]).lattice(spikes(frames))
    assert (lattice.reading().slots, lattice.reading().spots) == ((), {})
    assert lattice.posteriorgram().values.tolist() == [pytest.approx([1] * frames)]
    assert [(path.tokens, path.probability) for path in lattice.paths(3)] == [((), pytest.approx(1))]


@pytest.mark.parametrize("spread", [0, 1])
def test_scores_that_say_nothing_still_give_a_lattice_of_bounded_size(spread):
    scores = np.random.default_rng(0).normal(0, spread, (60, 601))
    lattice = ctc_decoder([str(number) for number in range(600)]).lattice(scores)
    assert len(lattice.score) < 30_000
    assert lattice.posteriorgram().values.sum(axis=0) == pytest.approx(1)
    assert lattice.reading().best


@pytest.mark.parametrize("scores", [np.zeros((5, 4)), np.full((5, 3), np.nan)])
def test_unusable_scores_are_refused(scores):
    with pytest.raises(ValueError, match="score"):
        ctc_decoder(TOKENS[1:]).lattice(scores)


def test_a_symbol_spread_over_several_frames_is_in_the_best_reading():
    lattice = ctc_decoder(["dot-S1"], frame_width=2).lattice(np.log([[0.65, 0.35]] * 3))
    assert lattice.paths(1)[0].tokens == ()
    assert lattice.reading().best == ("dot-S1",)
