"""From ClearNLP trees, which spaCy's English pipelines give, to Universal Dependencies.

ClearNLP lets prepositions and `be` head their phrases and chains conjuncts; UD puts content words on top.
"""

import functools
from typing import NamedTuple

from prosa.annotation.from_spacy.punctuation import attach_punctuation
from prosa.annotation.from_spacy.tree import Node, top_down
from prosa.language.pack import Pack

#: Names that ClearNLP shares with the first version of UD, which some other languages' pipelines follow.
OLD_UD = {
    "auxpass": "aux:pass", "csubjpass": "csubj:pass", "dobj": "obj", "neg": "advmod",
    "nsubjpass": "nsubj:pass",
}  # fmt: skip
_RENAMED = OLD_UD | {
    "acomp": "xcomp", "agent": "obl:agent", "attr": "xcomp", "dative": "iobj", "intj": "discourse",
    "meta": "parataxis", "npadvmod": "obl", "oprd": "xcomp", "pcomp": "advcl", "pobj": "obl",
    "poss": "nmod:poss", "preconj": "cc", "predet": "det", "prep": "obl", "prt": "compound:prt",
    "quantmod": "advmod", "relcl": "acl:relcl",
}  # fmt: skip
#: The labels that UD lacks.
LABELS = frozenset(_RENAMED)

_PREPOSITIONAL_CLAUSE = "prepc"  # a label between the two schemes
_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM", "SYM", "DET", "X")


class Words(NamedTuple):
    """The words that the conversion depends on, from lists/clearnlp.tsv, which explains each role."""

    copula: frozenset[str]
    expletive: frozenset[str]
    possessive_relative: frozenset[str]
    takes_indirect_object: frozenset[str]
    takes_object_and_verb: frozenset[str]
    reports: frozenset[str]
    singular_verb: frozenset[str]
    plural_verb: frozenset[str]
    fixed: frozenset[str]
    fixed_adverb: frozenset[str]


@functools.cache
def load_words(pack: Pack) -> Words:
    return Words(*map(frozenset, pack.roles("clearnlp", Words._fields).values()))


def convert(sentence: list[Node], words: Words) -> None:
    for node in top_down(sentence):
        _flatten_coordination(node)
    for node in reversed(top_down(sentence)):
        _demote_preposition(node)
    for node in reversed(top_down(sentence)):
        _raise_object(node, words)
        _demote_copula(node, words)
    for node in sentence:
        _head_sums_and_names(node)
    for node in sentence:
        node.relation = _relation(node, words)
    _join_fixed(sentence, words)
    attach_punctuation(sentence)


def _flatten_coordination(node: Node) -> None:
    """Conjuncts hang on the first, and a conjunction on the conjunct after it."""
    conjuncts = node.children("conj")
    for conjunction in node.children("cc"):
        if conjunction.place > node.place:
            conjunction.attach(next((later for later in conjuncts if later.place > conjunction.place), node))
    if node.relation == "conj" and node.head:
        for conjunct in conjuncts:
            conjunct.attach(node.head)


def _demote_preposition(node: Node) -> None:
    complements = node.children("pobj") or [
        child for child in node.children("pcomp") if child.dependents or child.tag != "ADP"
    ]
    if not complements and (inner := node.child("prep")) and node.relation == "prep":
        complements = [inner] if inner.child("case") else []  # "out of the box"
    if complements:
        complement = complements[0]
        is_clause = complement.relation == "pcomp" and complement.tag in ("VERB", "AUX")
        if node.relation in ("prep", "dative", "acomp", "amod"):
            node.relation = _PREPOSITIONAL_CLAUSE if is_clause else "prep"
        for part in node.children("pcomp"):
            if part is not complement and not part.dependents:
                part.relation = "case"
        node.yield_to(complement, "mark" if is_clause else "case")


def _raise_object(clause: Node, words: Words) -> None:
    """In "made her laugh", `her` is the object of `made`."""
    verb, subject = clause.head, clause.child("nsubj", "nsubjpass")
    if clause.relation != "ccomp" or not verb or not subject or clause.child("mark"):
        return
    auxiliary = clause.child("aux", "auxpass")
    is_finite = (auxiliary or clause).fine_tag in ("VBZ", "VBP", "VBD", "MD")
    is_open = clause.tag not in ("VERB", "AUX") or verb.lemma in words.takes_object_and_verb
    if is_open and not is_finite and verb.place < subject.place:
        subject.attach(verb, "dobj")
        clause.relation = "xcomp"


def _demote_copula(verb: Node, words: Words) -> None:
    if verb.lemma not in words.copula or not verb.dependents or verb.relation in ("aux", "auxpass", "cop"):
        return
    if verb.child("expl"):  # "There is a way": the verb stays on top
        verb.tag = "VERB"
        for pivot in verb.children("attr"):
            pivot.relation = "nsubj"
        return
    predicate = _predicate(verb)
    if not predicate:
        return
    subject = verb.child("nsubj")
    is_clause = predicate.relation in ("ccomp", "xcomp")
    if not is_clause:
        clauses = [
            clause
            for clause in verb.children("xcomp", "ccomp") + predicate.children("xcomp", "ccomp")
            if clause.place > predicate.place
        ]
        if clauses and subject and subject.lower in words.expletive:  # "It is hard to say"
            subject.relation, clauses[0].relation = "expl", "csubj"
    for modifier in verb.children("prep"):
        if modifier is not predicate:
            modifier.relation = "obl"
    verb.tag = "AUX"
    verb.yield_to(predicate, "cop")


def _predicate(verb: Node) -> Node | None:
    if complements := verb.children("attr", "acomp"):
        return complements[-1]
    for relations in (("prep", _PREPOSITIONAL_CLAUSE), ("ccomp", "xcomp"), ("advmod", "npadvmod")):
        for child in verb.children(*relations):
            if child.place > verb.place:
                return child
    return next((child for child in verb.children("advmod") if child.fine_tag == "WRB"), None)


def _head_sums_and_names(node: Node) -> None:
    """A sum hangs on its currency sign, and a name without an article on its first word."""
    if node.tag == "NUM" and (sign := next((c for c in node.children() if c.fine_tag == "$"), None)):
        before = tuple(child for child in node.children("compound", "nummod") if child.place > sign.place)
        node.yield_to(sign, "nummod", keeping=before)
    elif node.tag == "PROPN":
        parts = node.children("compound")
        if parts and all(part.tag == "PROPN" for part in parts) and not node.child("det", "poss", "nummod"):
            first = parts[0]
            while earlier := first.child("compound"):
                first = earlier
            node.yield_to(first, "flat")
            for part in parts:
                if part is not first:
                    part.relation = "flat"


def _relation(node: Node, words: Words) -> str:
    head, relation = node.head, node.relation
    if not head:
        return "root"
    modifies_noun = head.tag in _NOMINAL and not ((copula := head.child("cop")) and node.place < copula.place)
    if relation == _PREPOSITIONAL_CLAUSE:
        return "acl" if modifies_noun else "advcl"
    match relation:
        case "prep" | "pobj" | "npadvmod" if modifies_noun:
            return "nmod"
        case "npadvmod" if node.place + 2 == head.place and head.relation == "amod":
            return "compound"
        case "aux" if node.fine_tag == "TO":
            return "mark"
        case "relcl" if (marker := node.child("aux", "mark")) and marker.fine_tag == "TO":
            return "acl"
        case "ccomp" if node.place < head.place and head.child("nsubj") and head.lemma not in words.reports:
            return "parataxis"
        case "ccomp" if head.tag == "NOUN":
            return "acl"
        case "dobj" if head.lemma in words.takes_indirect_object and head.child("xcomp", "ccomp"):
            return "iobj"
        case "nmod" if node.place < head.place and not node.child("case"):
            return "compound"
        case "quantmod" if node.tag == "NUM":
            return "compound"
        case "advmod" if node.child("case"):
            return "obl"
        case "det" if node.lower in words.possessive_relative:
            return "nmod:poss"
    return _RENAMED.get(relation, relation)


def _join_fixed(sentence: list[Node], words: Words) -> None:
    forms = [node.lower for node in sentence]
    for first in sentence:
        for size in (3, 2):
            place = slice(first.place, first.place + size)
            if (phrase := "+".join(forms[place])) in words.fixed or phrase in words.fixed_adverb:
                _fix(sentence[place], phrase in words.fixed_adverb)
                break


def _fix(phrase: list[Node], is_adverb: bool) -> None:
    """Hang the rest of a phrase on its first word, if the parser saw it as a unit."""
    first, tops = phrase[0], [node for node in phrase if node.head not in phrase]
    top = tops[-1]
    has_outsiders = any(child not in phrase for node in phrase for child in node.dependents)
    if has_outsiders or not top.head or any(node.head is not top.head for node in tops):
        return
    first.attach(top.head, "advmod" if is_adverb and top is phrase[-1] else top.relation)
    for node in phrase[1:]:
        node.attach(first, "fixed")
