"""Several spans of tokens that advance in step, each on a *track* of its own.

A span's every decision waits for the one before it. In loops over the tracks that have no branches, the
processor works on one span while it waits for another.
"""

from typing import NamedTuple

import numpy as np

from prosa_kernels.annotate.features import BLANK, FEATURE_COLUMNS, FIRST, NODE_COLUMNS, PADDING
from prosa_kernels.annotate.network import Network
from prosa_kernels.annotate.type_rows import WINDOW
from prosa_kernels.annotate.vectors import OUTCOMES, WIDTH, best_in_block
from prosa_kernels.hints import aligned, either
from prosa_kernels.jit import Array, helper, subroutine, wide

TRACKS = 8

# More columns of the node table. A node on the parser's stack points to the one BELOW it.
TOKEN, ENTRY, USUAL_TAG, NEXT_UNTAGGED, BELOW = range(FEATURE_COLUMNS, FEATURE_COLUMNS + 5)
# Columns of the spans. All but the last hold nodes; a track copies the first three.
START, STOP, NEXT, ROOT, OPENS_SENTENCE = range(5)
# More columns of the tracks. SPAN is a row of the spans.
SPAN, TOP, LAST_VERB, MOVE, DEPENDENT, HEAD, _BEST = range(3, 10)
_TRACK_COLUMNS = 16
_NO_SCORE = -(1 << 60)


class Scratch(NamedTuple):
    nodes: Array  # those of one window of spans
    spans: Array
    tracks: Array
    hidden: Array  # by track
    asked: Array  # the output blocks that wait to be scored, each as block * TRACKS + track
    attaching: Array  # the tracks that make an arc


def empty_scratch() -> Scratch:
    return Scratch(
        nodes=aligned((FIRST + WINDOW + PADDING, NODE_COLUMNS), np.uint32),
        spans=np.zeros((WINDOW // PADDING, OPENS_SENTENCE + 1), np.int64),
        tracks=aligned((TRACKS, _TRACK_COLUMNS), np.int64),
        hidden=aligned((TRACKS, WIDTH), np.int16),
        asked=np.empty(2 * TRACKS, np.uint32),
        attaching=np.empty(TRACKS, np.uint32),
    )


@helper
def has_known_widths(work: Scratch) -> bool:
    """Always true. Code behind this test finds a row by a shift, and not by a multiplication."""
    return (work.nodes.shape[1] == NODE_COLUMNS) & (work.tracks.shape[1] == _TRACK_COLUMNS)


@helper
def is_done(work: Scratch, track: int) -> bool:
    """Whether the span has no more input, and at most one node on its stack."""
    is_alone = work.nodes[work.tracks[track, TOP], BELOW] < work.tracks[track, START]
    return (work.tracks[track, NEXT] == work.tracks[track, STOP]) & is_alone


@subroutine
def refill(work: Scratch, live: int, begun: int, spans: int) -> tuple[int, int]:
    """Give a new span to each of the `live` tracks that is done, and close up those that get none.

    Returns how many tracks are live, and how many of the window's `spans` have been begun.
    """
    tracks, track = work.tracks, wide(0)
    while has_known_widths(work) and track < (TRACKS if begun < spans else live):
        if track < live:
            if not is_done(work, track):
                track += 1
                continue
            work.spans[tracks[track, SPAN], ROOT] = tracks[track, TOP]
        if begun < spans:
            for column in range(NEXT + 1):
                tracks[track, column] = work.spans[begun, column]
            first = tracks[track, START]
            tracks[track, SPAN], tracks[track, TOP], tracks[track, LAST_VERB] = begun, first, BLANK
            work.nodes[first, BELOW] = work.nodes[first - FIRST, BELOW] = first - FIRST
            live, begun = max(live, track + 1), begun + 1
        else:
            live -= 1
            for column in range(_TRACK_COLUMNS):
                tracks[track, column] = tracks[live, column]
    return live, begun


@helper
def ask(network: Network, work: Scratch, count: int, track: int, choice: int, known: int) -> int:
    """List a choice's blocks after `count` others, unless its outcome is `known`. Return the new count."""
    block = wide(network.choice_blocks[choice])
    work.asked[count], work.asked[count + 1] = block * TRACKS + track, (block + 1) * TRACKS + track
    work.tracks[track, _BEST] = _NO_SCORE + either(known, known, network.choice_defaults[choice])
    return count + either(known, 0, network.choice_blocks[choice + 1] - block)


@subroutine
def answer(network: Network, work: Scratch, count: int) -> None:
    for at in range(count * has_known_widths(work)):
        block, track = work.asked[at] // TRACKS, work.asked[at] % TRACKS
        score = best_in_block(work.hidden, track, network.weights, network.biases, network.outcomes, block)
        work.tracks[track, _BEST] = max(work.tracks[track, _BEST], score)


@helper
def outcome(work: Scratch, track: int) -> int:
    """The answer to what the track last asked."""
    return work.tracks[track, _BEST] & OUTCOMES - 1
