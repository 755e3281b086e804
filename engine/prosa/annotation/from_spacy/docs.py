"""From spaCy `Doc`s to rows."""

import bisect
import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from prosa.annotation.annotator import Stage
from prosa.annotation.from_spacy import clearnlp, fused_words, penn
from prosa.annotation.from_spacy.tree import Node, to_rows, top_down
from prosa.annotation.plain import Outline, plain_form
from prosa.annotation.rows import Parse, Sentence
from prosa.errors import InputError
from prosa.language.pack import Pack, find_pack
from prosa_kernels.model import relations

if TYPE_CHECKING:
    from spacy.tokens import Doc

#: A `Doc`, and for each of its characters where it starts and ends in the original text.
Placed = tuple["Doc", Sequence[int], Sequence[int]]

_ONLY_UD = frozenset(("obj", "iobj", "obl", "cop", "flat", "fixed", "discourse"))


def reached_stage(docs: Iterable["Doc"], name: str) -> Stage:
    """The furthest stage that all the parses reach. Warns if they are tagged but lack lemmas."""
    filled = [doc for doc in docs if any(not token.is_space for token in doc)]
    if not all(doc.has_annotation("POS") for doc in filled):
        return Stage.WORDS
    if not all(doc.has_annotation("LEMMA") for doc in filled):
        logging.getLogger("prosa").warning(
            "%s gives no lemmas, so each word stands as its own: add a lemmatizer if words inflect", name
        )
    if not all(doc.has_annotation("DEP") for doc in filled):
        return Stage.TAGS
    labels = {token.dep_.partition(":")[0] for doc in filled for token in doc} - {"ROOT", "punct", "dep", ""}
    known = labels & (clearnlp.LABELS | set(relations.NAMES))
    return Stage.TREES if 2 * len(known) >= len(labels) else Stage.TAGS


def to_parse(text: str, outline: Outline, docs: Iterable[Placed], language: str, stage: Stage) -> Parse:
    """Sentences are spaCy's where it marks them, but never cross the end of a paragraph."""
    nodes: list[Node] = []
    openings = set(outline.paragraphs)
    for doc, starts, ends in docs:
        own = _nodes(doc, starts, ends, stage)
        nodes += own.values()
        if doc.has_annotation("SENT_START"):
            openings.update(starts[sentence.start_char] for sentence in doc.sents if sentence.text)
        elif own:
            first, end = (bisect.bisect_left(outline.sentences, at) for at in (starts[0], ends[-1]))
            openings.update(outline.sentences[first:end])
    labels = {node.relation for node in nodes}
    may_be_clearnlp = stage == Stage.TREES and labels.isdisjoint(_ONLY_UD) and ":" not in "".join(labels)
    clearnlp_pack = find_pack(language, "clearnlp") if may_be_clearnlp else None
    fused_pack = find_pack(language, "fused_words")
    sentence_starts = sorted(openings)
    paragraphs = [
        [_finish(sentence, fused_pack, clearnlp_pack) for sentence in _grouped(paragraph, sentence_starts)]
        for paragraph in _grouped(nodes, outline.paragraphs[1:])
    ]
    return Parse("spaCy", text, paragraphs)


def _nodes(doc: "Doc", starts: Sequence[int], ends: Sequence[int], stage: Stage) -> dict[int, Node]:
    """The tokens by their number, without those that are white space or invisible."""
    nodes = {}
    for token in doc:
        if form := plain_form(token.text.strip()):
            span = starts[token.idx], ends[token.idx + len(token) - 1]
            if stage >= Stage.TAGS:
                labels = token.lemma_, token.pos_ or "X", token.tag_, token.morph.to_dict()
                nodes[token.i] = Node(form, *labels, token.dep_ or "dep", *span)
            else:
                nodes[token.i] = Node(form, "", "X", "", {}, "dep", *span)
    for number, node in nodes.items() if stage == Stage.TREES else ():
        node.attach(next((nodes[above.i] for above in doc[number].ancestors if above.i in nodes), None))
    return nodes


def _grouped(nodes: list[Node], openings: list[int]) -> Iterator[list[Node]]:
    groups = itertools.groupby(nodes, lambda node: bisect.bisect_left(openings, node.end))
    return (list(group) for _, group in groups)


def _finish(sentence: list[Node], fused_pack: Pack | None, clearnlp_pack: Pack | None) -> Sentence:
    """The sentence in Universal Dependencies. Each conversion happens only if a pack has its list."""
    _root(sentence)
    if fused_pack:
        sentence = list(fused_words.split_words(sentence, fused_pack))
    for place, node in enumerate(sentence):
        node.place = place
    if clearnlp_pack:
        words = clearnlp.load_words(clearnlp_pack)
        clearnlp.convert(sentence, words)
        penn.follow_ud(sentence, words)
    else:
        for node in sentence:
            node.relation = clearnlp.OLD_UD.get(node.relation, node.relation)
    return to_rows(sentence)


def _root(sentence: list[Node]) -> None:
    """Cut the arcs that leave the sentence, and hang what is loose on its largest part."""
    inside = set(sentence)
    for node in sentence:
        for outsider in [child for child in node.dependents if child not in inside]:
            outsider.attach(None)
        if node.head not in inside:
            node.attach(None)
    order = top_down(sentence)
    if len(order) < len(sentence):
        raise InputError(f"the heads of the spaCy sentence that starts '{sentence[0].form}' form a loop")
    roots = [node for node in sentence if not node.head]
    root = max(roots, key=lambda node: (len(node.dependents), node.tag != "PUNCT"))
    root.relation = "root"
    for node in roots:
        if node is not root:
            node.attach(root, "punct" if node.tag == "PUNCT" else "dep")
