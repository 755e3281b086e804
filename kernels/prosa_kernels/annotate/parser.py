"""The arc-hybrid parser, which shifts nodes on to a stack and attaches the top one to the left or right."""

from prosa_kernels.annotate import features as view
from prosa_kernels.annotate.features import LEFT_ARC, PLACES, RIGHT_ARC, SHIFT, TAGGER_PLACES, WORD_ROWS
from prosa_kernels.annotate.network import Network, Sentences
from prosa_kernels.annotate.tracks import (
    BELOW,
    DEPENDENT,
    HEAD,
    MOVE,
    NEXT,
    START,
    STOP,
    TOKEN,
    TOP,
    Scratch,
    answer,
    ask,
    has_known_widths,
    is_done,
    outcome,
    refill,
)
from prosa_kernels.annotate.vectors import activate, dot, prefetch_rows
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, helper, subroutine, wide


@helper
def _activate(network: Network, rows: Array, work: Scratch, track: int) -> None:
    nodes, top, ahead = work.nodes, work.tracks[track, TOP], work.tracks[track, NEXT]
    second = wide(nodes[top, BELOW])
    third = wide(nodes[second, BELOW])
    prefetch_rows(rows, nodes[ahead + 3, WORD_ROWS] + TAGGER_PLACES, PLACES - TAGGER_PLACES)
    words = view.parser_words(nodes, top, second, ahead)
    features = view.parser_features(nodes, top, second, third, ahead)
    activate(rows, words, network.feature_rows, features, work.hidden, track)


@helper
def _choose_move(network: Network, work: Scratch, track: int) -> int:
    tracks = work.tracks
    has_second = work.nodes[tracks[track, TOP], BELOW] >= tracks[track, START]
    left = dot(work.hidden, track, network.move_weights, LEFT_ARC) + network.move_biases[LEFT_ARC]
    right = dot(work.hidden, track, network.move_weights, RIGHT_ARC) + network.move_biases[RIGHT_ARC]
    goes_right = (tracks[track, NEXT] == tracks[track, STOP]) | has_second & (right > max(left, 0))
    return either(goes_right, RIGHT_ARC, either(left > 0, LEFT_ARC, SHIFT))


@helper
def _make_move(work: Scratch, track: int) -> None:
    """Change the stack, and note the arc in case the move makes one."""
    nodes, tracks = work.nodes, work.tracks
    top, ahead, move = tracks[track, TOP], tracks[track, NEXT], tracks[track, MOVE]
    second = wide(nodes[top, BELOW])
    tracks[track, DEPENDENT], tracks[track, HEAD] = top, either(move == LEFT_ARC, ahead, second)
    top = nodes[ahead, BELOW] = either(move == SHIFT, top, second)
    shifts = (move == SHIFT) | (top < tracks[track, START])  # An empty stack leaves no choice.
    tracks[track, TOP], tracks[track, NEXT] = either(shifts, ahead, top), ahead + shifts


@subroutine
def parse_spans(network: Network, rows: Array, work: Scratch, spans: int, out: Sentences) -> None:
    """Attach every node but each span's ROOT."""
    nodes, tracks = work.nodes, work.tracks
    for span in range(spans * has_known_widths(work)):
        view.look_ahead(nodes, work.spans[span, START], work.spans[span, STOP])
        work.spans[span, NEXT] = work.spans[span, START] + 1  # A track starts with one node on its stack.
    live, begun = refill(work, wide(0), wide(0), spans)
    while live and has_known_widths(work):
        for track in range(live):
            _activate(network, rows, work, track)
        for track in range(live):
            tracks[track, MOVE] = _choose_move(network, work, track)
        count = arcs = done = wide(0)
        for track in range(live):
            _make_move(work, track)
            work.attaching[arcs] = track
            arcs += tracks[track, MOVE] != SHIFT
            done += is_done(work, track)
        for arc in range(arcs):
            track = wide(work.attaching[arc])
            choice = view.relation_choice(nodes, tracks[track, DEPENDENT], tracks[track, MOVE])
            count = ask(network, work, count, track, choice, wide(0))
        answer(network, work, count)
        for arc in range(arcs):
            track = wide(work.attaching[arc])
            dependent, head, relation = tracks[track, DEPENDENT], tracks[track, HEAD], outcome(work, track)
            view.attach(nodes, dependent, head, relation)
            token = wide(nodes[dependent, TOKEN])
            out.head[token], out.relation[token] = token + head - dependent, relation
        if done:
            live, begun = refill(work, live, begun, spans)
