"""From Penn Treebank tags to the tags and features of the UD treebanks, given the converted tree."""

from prosa.annotation.from_spacy.clearnlp import Words
from prosa.annotation.from_spacy.tree import Node

_FINITE = {"VBD": "Past", "VBP": "Pres", "VBZ": "Pres"}
_AUXILIARY = ("aux", "aux:pass", "cop")
_SUBJECTS = ("nsubj", "nsubj:pass", "csubj", "csubj:pass", "expl")
_FINE_TAGS = {"WRB": "ADV", "TO": "PART"}


def follow_ud(sentence: list[Node], words: Words) -> None:
    for node in sentence:
        node.tag = _tag(node)
        if node.fine_tag.startswith(("VB", "MD")):
            node.features = _verb_features(node, words)
        elif node.fine_tag.startswith("W"):
            is_relative = any(above.relation == "acl:relcl" for above in _clause(node))
            node.features["PronType"] = "Rel" if is_relative else "Int"


def _tag(node: Node) -> str:
    if node.fine_tag in _FINE_TAGS:
        return _FINE_TAGS[node.fine_tag]
    if node.tag in ("ADP", "SCONJ") and node.relation in ("case", "mark"):
        return "ADP" if node.relation == "case" else "SCONJ"
    if node.tag == "PRON" and node.fine_tag in ("DT", "PDT") and "PronType" not in node.features:
        return "DET"
    return node.tag


def _clause(node: Node) -> list[Node]:
    """The node's ancestors up to the nearest that has a subject."""
    ancestors = []
    for above in node.lineage():
        ancestors.append(above)
        if above.child(*_SUBJECTS):
            break
    return ancestors


def _verb_features(verb: Node, words: Words) -> dict[str, str]:
    clause = verb.head if verb.head and verb.relation in _AUXILIARY else verb
    has_auxiliary = any(node.place < verb.place for node in clause.children(*_AUXILIARY))
    match verb.fine_tag:
        case "MD":
            return {"VerbForm": "Fin"}
        case "VB":
            first = clause.head if clause.head and clause.relation == "conj" else clause
            is_bare = not has_auxiliary and not any(
                node.child("mark", *_SUBJECTS) or node.relation not in ("root", "conj", "parataxis")
                for node in (clause, first)
            )
            return {"Mood": "Imp", "VerbForm": "Fin"} if is_bare else {"VerbForm": "Inf"}
        case "VBG":
            is_nominal = clause.child("mark") or clause.relation in ("csubj", "xcomp", "nsubj", "obj")
            is_gerund = is_nominal and not has_auxiliary
            return {"VerbForm": "Ger"} if is_gerund else {"Tense": "Pres", "VerbForm": "Part"}
        case "VBN":
            is_passive = verb.tag == "VERB" and (verb.child("aux:pass") or not verb.child("aux"))
            return {"Tense": "Past", "VerbForm": "Part"} | ({"Voice": "Pass"} if is_passive else {})
    finite = {"Mood": "Ind", "Tense": _FINITE[verb.fine_tag], "VerbForm": "Fin"}
    return _agreement(verb, clause, words) | finite


def _agreement(verb: Node, clause: Node, words: Words) -> dict[str, str]:
    """Person and number, which the tag shows only in part: the rest comes from its subject."""
    if verb.fine_tag == "VBZ":
        return {"Number": "Sing", "Person": "3"}
    subject = clause.child("nsubj", "nsubj:pass")
    if not subject and clause.head and clause.relation == "conj":
        subject = clause.head.child("nsubj", "nsubj:pass")
    own = subject.features if subject else {}
    person = own.get("Person", "3")
    if verb.lower in words.singular_verb:
        number = "Sing"
    elif person == "3" and (verb.fine_tag == "VBP" or verb.lower in words.plural_verb):
        number = "Plur"
    else:
        number = own.get("Number", "Sing")
    return {"Number": number, "Person": person}
