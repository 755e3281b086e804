"""Splitting the contractions and clitics that spaCy's Portuguese pipelines keep as one token."""

import functools
import re
from collections.abc import Iterator
from dataclasses import replace

from prosa.annotation.from_spacy.tree import Node
from prosa.language.pack import load_pack

_PRONOUNS = {
    "me": ("eu", "1", "Sing"), "te": ("tu", "2", "Sing"), "nos": ("nós", "1", "Plur"),
    "vos": ("vós", "2", "Plur"), "se": ("se", "3", ""), "lhe": ("ele", "3", "Sing"),
    "lhes": ("eles", "3", "Plur"),
}  # fmt: skip
_CLITIC = re.compile(
    r"(\w+)-(me|te|se|nos|vos|lhes?|[ln]?[oa]s?)(?:-(ei|ás?|emos|eis|ão|ia[sm]?|íamos|íeis))?", re.IGNORECASE
)
_ARTICLES = ("o", "a", "os", "as", "um", "uma", "uns", "umas")
_VERB_FEATURES = ("Mood", "Number", "Person", "Tense", "VerbForm", "Voice")


@functools.cache
def _contractions() -> dict[str, list[str]]:
    return {word: parts for word, *parts in load_pack("pt").rows("contractions")}


def split_words(sentence: list[Node]) -> Iterator[Node]:
    for node in sentence:
        parts = _contractions().get(node.lower)
        is_other_word = node.tag == "VERB" or (node.lower == "nos" and node.tag == "PRON")
        if parts and not is_other_word:
            yield from _split_contraction(node, *parts)
        elif node.tag in ("VERB", "AUX") and (match := _CLITIC.fullmatch(node.form)):
            yield from _split_clitic(node, match)
        else:
            yield node


def _split_contraction(node: Node, first: str, second: str) -> tuple[Node, Node]:
    """The node becomes the second part, and keeps its dependents."""
    written = first.capitalize() if node.form[0].isupper() else first
    preposition = Node(written, first, "ADP", "", {}, "case", node.start, node.end)
    node.form = second
    is_article = second in _ARTICLES
    node.lemma = ("um" if second[0] == "u" else "o") if is_article else node.lemma.rpartition(" ")[2]
    if node.head and node.relation in ("case", "mark", "det", "fixed"):
        preposition.attach(node.head, "case" if node.relation == "det" else node.relation)
        preposition.tag = "SCONJ" if node.relation == "mark" else "ADP"
        node.tag, node.relation = "DET", "fixed" if node.relation == "fixed" else "det"
    else:
        preposition.attach(node)
        if node.tag in ("ADP", "SCONJ", "PROPN"):
            node.tag = "DET" if is_article else "PRON"
    return preposition, node


def _split_clitic(verb: Node, match: re.Match[str]) -> tuple[Node, Node]:
    clitic = match[2].lower()
    lemma, person, number = _PRONOUNS.get(clitic, ("ele", "3", "Plur" if clitic[-1] == "s" else "Sing"))
    features = {"Person": person, "PronType": "Prs"} | ({"Number": number} if number else {})
    pronoun = replace(
        verb, form=match[2], lemma=lemma, tag="PRON", features=features, head=None, dependents={}
    )
    pronoun.attach(verb, {"se": "expl", "lhe": "iobj", "lhes": "iobj"}.get(clitic, "obj"))
    verb.form = match[1] + (match[3] or "")
    verb.lemma = re.split("[ -]", verb.lemma)[0] or verb.form
    # The pipeline merges both parts' features; of "Person=1,3" the verb's is the one that the clitic lacks.
    verb.features = {
        name: next((own for own in values.split(",") if own != features.get(name)), values)
        for name, values in verb.features.items()
        if name in _VERB_FEATURES
    }
    if verb.features.get("VerbForm") != "Fin":
        verb.features = {name: value for name, value in verb.features.items() if name == "VerbForm"}
    return verb, pronoun
