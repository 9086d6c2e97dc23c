"""The compiled search that turns frame scores into the edges of a lattice.

A backward pass that ignores the order of symbols estimates what each state can still earn. The forward pass
then follows every (symbol, start frame) whose estimated posterior is inside the beam, and sums over its state
alignments. Weights are plain numbers, rescaled at each frame, which changes all paths alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scoreseek.compiled import kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]


class Network(NamedTuple):
    """What a decoder searches. Label 0 is the gap, and context 0 opens a staff."""

    first: Ints  # (labels + 1,): each label's first state
    stay: Floats  # (states,)
    leave: Floats  # (states,)
    weight: Floats  # (contexts, labels): of that label coming next; zero forbids it
    after: Ints  # (contexts, labels): the context that it leads to
    closing: Floats  # (contexts,): the weight of the staff ending here
    typical: Floats  # (states,): in a label's first state, the label's weight when its context is unknown
    inner: Floats  # (states,): zero in a label's last state, else one


@kernel(fastmath={"reassoc"})
def look_ahead(emitted: NDArray[np.float32], network: Network) -> tuple[Floats, Floats]:
    """The weight of all that follows each frame: from each state, and after a gap or a symbol ends there."""
    stay, leave, typical, inner = network.stay, network.leave, network.typical, network.inner
    frames, states = emitted.shape
    ahead, onward = np.empty((frames, states)), np.empty((frames, 2))
    arriving = np.zeros(states + 1)
    into_symbol, into_gap = 1.0, 0.0
    for frame in range(frames - 1, -1, -1):
        scale = 1 / (into_symbol + into_gap + arriving[0])
        after_gap, after_symbol = into_symbol * scale, (into_symbol + into_gap) * scale
        onward[frame, 0], onward[frame, 1] = after_gap, after_symbol
        # Two loops without branches, which the compiler runs on many states at once.
        for state in range(states):
            following = inner[state] * arriving[state + 1] * scale + (1 - inner[state]) * after_symbol
            ahead[frame, state] = stay[state] * arriving[state] * scale + leave[state] * following
        ahead[frame, 0] = stay[0] * arriving[0] * scale + leave[0] * after_gap
        arriving[0], into_symbol = ahead[frame, 0] * emitted[frame, 0], 0.0
        for state in range(1, states):
            arriving[state] = ahead[frame, state] * emitted[frame, state]
            into_symbol += typical[state] * arriving[state]
        into_gap = typical[0] * arriving[0]
    return ahead, onward


@kernel()
def search(
    emitted: NDArray[np.float32],
    ahead: Floats,
    onward: Floats,
    network: Network,
    beam: float,
    longest: int,
    room: int,
) -> tuple[Ints, Ints, Floats]:
    """Each node's frame, and each edge's (source, target, label) and weight, in order of their ends.

    `longest` is the most states of any label. If `room` edges are not enough, no nodes come back.
    """
    first, stay, leave, weight = network.first, network.stay, network.leave, network.weight
    frames, labels = len(emitted), len(first) - 1
    edges, weights, edge_count = np.empty((room, 3), np.int32), np.empty(room), 0

    # A node is a context reached at a boundary between frames.
    boundary, context, forward = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    boundary[0], context[0], forward[0], node_count = 0, 0, 1.0, 1
    nodes_from, node_of = np.zeros(frames + 1, np.int32), np.zeros(len(weight), np.int32)

    # A run is a label under way since some frame: the weight of entering it then, and of each state since.
    run_label, run_start, run_count = np.empty(room, np.int32), np.empty(room, np.int32), 0
    entered, inside, worth = np.empty(room), np.empty((room, longest)), np.empty(room)
    entering, worth[0] = np.empty(labels), 0.0

    for frame in range(frames):
        if run_count + labels > room:
            return boundary[:0], edges, weights
        total, best = 0.0, 0
        for run in range(run_count):
            offset, promise = first[run_label[run]], 0.0
            for state in range(first[run_label[run] + 1] - 1, offset - 1, -1):
                mass = inside[run, state - offset] * stay[state]
                if state > offset:
                    mass += inside[run, state - offset - 1] * leave[state - 1]
                inside[run, state - offset] = mass * emitted[frame, state]
                promise += inside[run, state - offset] * ahead[frame, state]
            worth[run] = entered[run] * promise
            total += worth[run]
            best = run if worth[run] > worth[best] else best

        entering[:] = 0.0
        for node in range(nodes_from[frame], node_count):
            row, mass = weight[context[node]], forward[node]
            for label in range(labels):
                entering[label] += mass * row[label]
        for label in range(labels):
            state = first[label]
            promise = entering[label] * emitted[frame, state] * ahead[frame, state]
            if promise > beam * total or promise > worth[best]:
                run_label[run_count], run_start[run_count] = label, frame
                entered[run_count], worth[run_count] = entering[label], promise
                inside[run_count, :] = 0.0
                inside[run_count, 0] = emitted[frame, state]
                best = run_count if promise > worth[best] else best
                run_count += 1
            total += promise

        nodes_from[frame + 1], kept = node_count, 0
        for run in range(run_count):
            if worth[run] <= beam * total and run != best:
                continue
            label, start = run_label[run], run_start[run]
            run_label[kept], run_start[kept], entered[kept] = label, start, entered[run]
            length = first[label + 1] - first[label]
            for state in range(length):
                inside[kept, state] = inside[run, state] / total
            ending = inside[kept, length - 1] * leave[first[label + 1] - 1]
            promise = ending * onward[frame, min(label, 1)]
            kept += 1
            if ending == 0 or (entered[kept - 1] * promise <= beam and run != best):
                continue

            # The likeliest way in is kept whatever its weight, so that some path always survives.
            likeliest, most = 0, 0.0
            for node in range(nodes_from[start], nodes_from[start + 1]):
                if forward[node] * weight[context[node], label] > most:
                    likeliest, most = node, forward[node] * weight[context[node], label]
            for node in range(nodes_from[start], nodes_from[start + 1]):
                step = weight[context[node], label]
                if forward[node] * step * promise <= beam and node != likeliest:
                    continue
                if edge_count + 1 == room:
                    return boundary[:0], edges, weights
                reached = network.after[context[node], label]
                if frame == frames - 1:
                    step, reached = step * network.closing[reached], 0
                if node_of[reached] < nodes_from[frame + 1]:
                    boundary[node_count], context[node_count], forward[node_count] = frame + 1, reached, 0.0
                    node_of[reached] = node_count
                    node_count += 1
                target = node_of[reached]
                edges[edge_count, 0], edges[edge_count, 1], edges[edge_count, 2] = node, target, label
                weights[edge_count] = step * ending
                forward[target] += forward[node] * step * ending
                edge_count += 1
        run_count = kept
    return boundary[:node_count], edges[:edge_count], weights[:edge_count]
