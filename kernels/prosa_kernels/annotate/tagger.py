"""The tagger, which chooses each token's group and then its kind, from left to right."""

from prosa_kernels.annotate import features as view
from prosa_kernels.annotate.features import GROUP, GROUPS, KIND, KINDS
from prosa_kernels.annotate.network import CERTAIN, Network
from prosa_kernels.annotate.tracks import (
    ENTRY,
    LAST_VERB,
    NEXT,
    NEXT_UNTAGGED,
    START,
    STOP,
    TOKEN,
    USUAL_TAG,
    Scratch,
    answer,
    ask,
    has_known_widths,
    outcome,
    refill,
)
from prosa_kernels.annotate.vectors import OUTCOMES, activate, best_in_block, prefetch_rows
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, helper, subroutine, wide


@helper
def _take_usual_tags(network: Network, work: Scratch, span: int, kinds: Array) -> None:
    """Tag every node as usual, and chain those that are not certain. The network will tag these again."""
    nodes, untagged = work.nodes, work.spans[span, STOP]
    for node in range(untagged - 1, work.spans[span, START] - 1, -1):
        usual = wide(nodes[node, USUAL_TAG])
        group, kind = usual // KINDS & GROUPS - 1, usual & KINDS - 1
        kinds[nodes[node, TOKEN]], nodes[node, GROUP], nodes[node, NEXT_UNTAGGED] = kind, group, untagged
        nodes[node, KIND] = view.lexical_kind(network.common_kinds, wide(nodes[node, ENTRY]), group, kind)
        untagged = either(usual & CERTAIN, untagged, node)
    work.spans[span, NEXT] = untagged


@subroutine
def tag_spans(network: Network, rows: Array, work: Scratch, spans: int, kinds: Array) -> None:
    nodes, tracks, hidden = work.nodes, work.tracks, work.hidden
    groups = wide(network.choice_blocks[view.GROUP_CHOICE])
    for span in range(spans * has_known_widths(work)):
        _take_usual_tags(network, work, span, kinds)
    live, begun = refill(work, wide(0), wide(0), spans)
    while live and has_known_widths(work):
        for track in range(live):
            node = tracks[track, NEXT]
            for row in view.tagger_words(nodes, wide(nodes[node, NEXT_UNTAGGED])):
                prefetch_rows(rows, row, 1)
            features = view.tagger_features(nodes, node, tracks[track, LAST_VERB])
            activate(rows, view.tagger_words(nodes, node), network.feature_rows, features, hidden, track)
        for track in range(live):
            score = best_in_block(hidden, track, network.weights, network.biases, network.outcomes, groups)
            nodes[tracks[track, NEXT], GROUP] = score & OUTCOMES - 1
        count = done = wide(0)
        for track in range(live):
            node = tracks[track, NEXT]
            group, usual = wide(nodes[node, GROUP]), wide(nodes[node, USUAL_TAG])
            known = either(usual // KINDS == group, usual & KINDS - 1, 0)
            count = ask(network, work, count, track, view.KIND_CHOICE + group, known)
        answer(network, work, count)
        for track in range(live):
            node = tracks[track, NEXT]
            group = wide(nodes[node, GROUP])
            kind = kinds[nodes[node, TOKEN]] = outcome(work, track)
            kind = view.lexical_kind(network.common_kinds, wide(nodes[node, ENTRY]), group, kind)
            tracks[track, LAST_VERB] = view.set_tag(nodes, node, group, kind, tracks[track, LAST_VERB])
            tracks[track, NEXT] = nodes[node, NEXT_UNTAGGED]
            done += tracks[track, NEXT] == tracks[track, STOP]
        if done:
            live, begun = refill(work, live, begun, spans)
