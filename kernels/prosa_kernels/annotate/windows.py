"""Take a batch through the tagger and the parser, as many sentences at a time as the node table holds."""

from prosa_kernels.annotate import features as view
from prosa_kernels.annotate.features import FIRST, LONGEST_SPAN, PADDING, PLACES, WORD_ROWS
from prosa_kernels.annotate.interning import Strings
from prosa_kernels.annotate.network import Network, Sentences
from prosa_kernels.annotate.parser import parse_spans
from prosa_kernels.annotate.tagger import tag_spans
from prosa_kernels.annotate.tracks import (
    ENTRY,
    OPENS_SENTENCE,
    ROOT,
    START,
    STOP,
    TOKEN,
    USUAL_TAG,
    Scratch,
    has_known_widths,
)
from prosa_kernels.annotate.type_rows import Embeddings, TypeRows, load_rows
from prosa_kernels.hints import either
from prosa_kernels.jit import Array, helper, kernel, wide
from prosa_kernels.model import relations, shapes

#: A word of one of these shapes has a usual tag of its own.
NOT_LOWER_CASE = shapes.CAPITALISED | shapes.ALL_CAPITALS | shapes.PLACEHOLDER


@helper
def _fill_nodes(
    network: Network, cache: TypeRows, slot_of: Array, work: Scratch, span: int, batch: Sentences, token: int
) -> int:
    """Describe a span, which starts at `token`, and return the token after it."""
    nodes, first, stop = work.nodes, work.spans[span, START], work.spans[span, STOP]
    view.reset_nodes(nodes, first, batch.shape, token, stop - first)
    for node in range(first, stop):
        slot = slot_of[batch.form[token]]
        entry, column = wide(cache.entries[slot]), wide(batch.shape[token] & NOT_LOWER_CASE != 0)
        is_listed = (entry >= 0) & (entry < len(network.usual_tags))
        nodes[node, TOKEN], nodes[node, WORD_ROWS], nodes[node, ENTRY] = token, slot * PLACES, entry
        nodes[node, USUAL_TAG] = network.usual_tags[either(is_listed, entry, 0), column] * is_listed
        token += 1
    return token


@kernel
def tag_and_parse(
    embeddings: Embeddings,
    network: Network,
    cache: TypeRows,
    work: Scratch,
    types: Strings,
    slot_of: Array,
    batch: Sentences,
    with_trees: bool,
) -> None:
    """Fill each token's kind and, if `with_trees`, its head and relation. `slot_of` starts as zeros."""
    token = sentence = root = wide(0)
    while token < len(batch.form) and has_known_widths(work):
        start, node, spans = token, wide(FIRST), wide(0)
        while token < len(batch.form):
            sentence += token == batch.sentence_tokens[sentence + 1]
            count = min(batch.sentence_tokens[sentence + 1] - token, LONGEST_SPAN)
            if node + count + PADDING > len(work.nodes):
                break
            work.spans[spans, START], work.spans[spans, STOP] = node, node + count
            work.spans[spans, OPENS_SENTENCE] = token == batch.sentence_tokens[sentence]
            token, node, spans = token + count, node + count + PADDING, spans + 1
        load_rows(embeddings, cache, types, slot_of, batch.form[start:token])
        for span in range(spans):
            start = _fill_nodes(network, cache, slot_of, work, span, batch, start)
        tag_spans(network, cache.rows, work, spans, batch.kind)
        if with_trees:
            parse_spans(network, cache.rows, work, spans, batch)
            for span in range(spans):
                top = wide(work.nodes[work.spans[span, ROOT], TOKEN])
                root = top if work.spans[span, OPENS_SENTENCE] else root
                batch.head[top] = root
                batch.relation[top] = relations.ROOT if top == root else relations.PARATAXIS
