"""Splitting the contractions and clitics that a spaCy pipeline keeps as one token, such as "do" and "diz-me".

The pack lists the contractions, and its lists/fused_words.tsv describes the articles and pronouns in them.
"""

import functools
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from prosa.annotation.from_spacy.tree import Node
from prosa.language.pack import Pack
from prosa_kernels.annotate.spelling import ROLES

_VERB_FEATURES = ("Mood", "Number", "Person", "Tense", "VerbForm", "Voice")


class _Part(NamedTuple):
    lemma: str
    features: dict[str, str]
    relation: str


class _Rules(NamedTuple):
    contractions: dict[str, list[str]]
    #: Contractions that are also pronouns.
    unsure: list[str]
    articles: dict[str, _Part]
    pronouns: dict[str, _Part]
    #: Matches a verb, a pronoun, and the verb's ending if the pronoun stands inside it.
    with_clitic: re.Pattern[str]


@functools.cache
def _rules(pack: Pack) -> _Rules:
    parts: dict[str, dict[str, _Part]] = {"DET": {}, "PRON": {}}
    for tag, forms, lemma, features, relation in pack.rows("fused_words", 5, list(parts)):
        part = _Part(lemma, dict(re.findall(r"(\w+)=(\w+)", features)), relation)
        parts[tag] |= dict.fromkeys(forms.split(), part)
    spelling = pack.roles("spelling", ROLES)
    pronouns = "|".join(map(re.escape, parts["PRON"]))
    endings = "|".join(re.escape(ending.lstrip("-")) for ending in spelling["ending"])
    with_clitic = re.compile(rf"(\w+)-({pronouns})(?:-({endings}))?", re.IGNORECASE)
    contractions = {word: both for word, *both in pack.rows("contractions", 3)}
    return _Rules(contractions, spelling["unsure"], parts["DET"], parts["PRON"], with_clitic)


def split_words(sentence: list[Node], pack: Pack) -> Iterator[Node]:
    rules = _rules(pack)
    for node in sentence:
        is_other_word = node.tag == "VERB" or (node.lower in rules.unsure and node.tag == "PRON")
        if node.lower in rules.contractions and not is_other_word:
            first, second = rules.contractions[node.lower]
            yield from _split_contraction(node, first, second, rules.articles.get(second))
        elif (
            node.tag in ("VERB", "AUX")
            and (match := rules.with_clitic.fullmatch(node.form))
            and (clitic := rules.pronouns.get(match[2].lower()))
        ):
            yield from _split_clitic(node, match, clitic)
        else:
            yield node


def _split_contraction(node: Node, first: str, second: str, article: _Part | None) -> tuple[Node, Node]:
    """The node becomes the second part, and keeps its dependents."""
    written = first.capitalize() if node.form[0].isupper() else first
    preposition = Node(written, first, "ADP", "", {}, "case", node.start, node.end)
    node.form = second
    node.lemma = article.lemma if article else node.lemma.rpartition(" ")[2]
    if node.head and node.relation in ("case", "mark", "det", "fixed"):
        preposition.attach(node.head, "case" if node.relation == "det" else node.relation)
        preposition.tag = "SCONJ" if node.relation == "mark" else "ADP"
        node.tag, node.relation = "DET", "fixed" if node.relation == "fixed" else "det"
    else:
        preposition.attach(node)
        if node.tag in ("ADP", "SCONJ", "PROPN"):
            node.tag = "DET" if article else "PRON"
    return preposition, node


def _split_clitic(verb: Node, match: re.Match[str], clitic: _Part) -> tuple[Node, Node]:
    features = clitic.features | {"PronType": "Prs"}
    pronoun = replace(
        verb, form=match[2], lemma=clitic.lemma, tag="PRON", features=features, head=None, dependents={}
    )
    pronoun.attach(verb, clitic.relation)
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
