"""Reads lists/error_rules.tsv into arrays. docs/errors.md explains the notation."""

import functools
import math
import operator
import re
from typing import Any, NamedTuple

import numpy as np

from prosa_kernels.hashing import HashTable, build_table, hash_strings
from prosa_kernels.indices.declare import Pack
from prosa_kernels.indices.mechanics.kinds import KINDS
from prosa_kernels.indices.mechanics.usage import BITS, RARE
from prosa_kernels.jit import Array, frozen
from prosa_kernels.model import morphology, relations, shapes, tags

#: Every word of the rules has a symbol. These stand for all other words, and for a sentence's two ends.
UNLISTED, START, END = range(3)
#: A word's features are its morphology, its tags and its shape, from these bits on.
TAG_SHIFT, SHAPE_SHIFT = 32, 32 + len(tags.NAMES)
SHAPES = {
    "Capital": shapes.CAPITALISED,
    "Acronym": shapes.ALL_CAPITALS | shapes.INNER_CAPITAL,
    "Letter": shapes.HAS_LETTER,
    "Digit": shapes.HAS_DIGIT,
    "Code": shapes.PLACEHOLDER | shapes.ADDRESS | shapes.ABBREVIATION | shapes.FOREIGN_SCRIPT,
    "Spaced": shapes.SPACE_BEFORE,
}
_FEATURES = (
    {name if name[-1].isdigit() else name.partition("=")[2]: bit for name, bit in morphology.FEATURES.items()}
    | {"Poss": morphology.POSSESSIVE, "Imp": morphology.IMPERATIVE, "Ind": morphology.INDICATIVE}
    | {name: 1 << TAG_SHIFT + tag for tag, name in enumerate(tags.NAMES)}
    | {name: bits << SHAPE_SHIFT for name, bits in SHAPES.items()}
)


class _Term(NamedTuple):
    """It holds if any of its tests does, unless it is negated."""

    features: int
    relations: int
    habits: int
    forms: int  # A row of `members`, as is the next.
    lemmas: int
    first_ending: int
    last_ending: int
    negated: bool
    reads_tokens: bool  # It tests more than forms and habits.

    @property
    def is_quick(self) -> bool:
        return not (self.negated or self.features or self.relations or self.first_ending != self.last_ending)


class _Element(NamedTuple):
    terms: list[_Term]
    is_optional: bool


TERM = np.dtype([(name, np.int64 if at < 2 else np.int32) for at, name in enumerate(_Term._fields)])
#: An element stands for one word or, if `repeats` is not 0, for up to that many. All its terms must hold.
ELEMENT = np.dtype([(name, np.int32) for name in ("first_term", "end_term", "repeats")])
#: All but `kind` are elements. A rule is tried from its anchor outwards.
RULE = np.dtype(
    [(name, np.int32) for name in ("first", "end", "anchor", "first_marked", "last_marked", "kind")]
)
#: A quick test of one word near the anchor, which spares most trials of a rule. `is_last` ends an anchor's.
GATE = np.dtype(
    [
        (name, np.int32)
        for name in ("rule", "offset", "skipped", "forms", "lemmas", "any_habit", "all_habits", "is_last")
    ]
)
GATE_REACH = 2
_HABIT_SHARE, _RARE_SHARE = 0.15, 0.002
_NONE, _ALL = range(2)  # The first rows of `members`.

_BUILT_IN_CHANGES = ("capital", "accent")
_ELEMENT = re.compile(r"(\[)?(@)?(?:\((.+)\)(\d*)|(.+?))(\])?$")


class Patterns(NamedTuple):
    symbols: HashTable
    anchor_habits: int
    members: Array  # bool (sets, symbols)
    endings: Array  # uint8 (endings, bytes), backwards and filled with zeros
    terms: Array
    elements: Array
    rules: Array
    # The rules that are tried at symbol s have gates[gate_offsets[s] : gate_offsets[s + 1]]. A last stretch
    # has those that are tried at any word with one of `anchor_habits`.
    gates: Array
    gate_offsets: Array


class Rule(NamedTuple):
    kind: str
    pattern: str
    suggestion: str


class _Compiler:
    def __init__(self, named: dict[str, list[str]]) -> None:
        self.named = named
        self.symbols = {"": UNLISTED, "START": START, "END": END}
        self.sets: dict[tuple[int, ...], int] = {(): _NONE, (UNLISTED,): _ALL}
        self.shares = {_NONE: 0.0, _ALL: 1.0}
        self.endings: list[bytes] = []
        self.terms: list[_Term] = []
        self.elements: list[tuple[int, int, int]] = []
        self.rules: list[tuple[int, ...]] = []
        self.anchors: list[tuple[_Term, tuple[int, ...]]] = []
        self._term = functools.cache(self._read_term)

    def _atoms(self, written: list[str]) -> list[str]:
        atoms = []
        for atom in written:
            sign, dollar, name = atom.partition("$")
            atoms += [sign + each for each in self._atoms(self.named[name])] if dollar else [atom]
        return atoms

    def _set(self, words: list[str]) -> int:
        symbols = tuple(self.symbols.setdefault(word, len(self.symbols)) for word in words)
        row = self.sets.setdefault(symbols, len(self.sets))
        # Short words are the common ones, and a sentence's end is as common as any.
        self.shares[row] = sum(0.1 / (1 if word.isupper() else len(word)) ** 3 for word in words)
        return row

    def _read_term(self, written: str) -> _Term:
        is_negated = len(written) > 1 and written[0] == "!"
        features = related = habits = 0
        forms, lemmas, first_ending = [], [], len(self.endings)
        for atom in self._atoms(written[is_negated:].split("|")):
            sign, rest = atom[0] if atom[1:] else "", atom[1:]
            if sign == "=":
                habits |= BITS[rest]
            elif sign == ":":
                related |= 1 << relations.NAMES.index(rest)
            elif sign == "*":
                self.endings.append(rest.encode()[::-1])
            elif sign == "~":
                lemmas.append(rest)
            elif sign.isupper() and atom not in self.symbols:
                features |= _FEATURES[atom]
            else:
                forms.append(atom)
        ends = first_ending, len(self.endings)
        reads_tokens = bool(features or related or lemmas or ends[0] != ends[1])
        return _Term(
            features, related, habits, self._set(forms), self._set(lemmas), *ends, is_negated, reads_tokens
        )

    def add(self, rule: Rule) -> None:
        first = len(self.elements)
        places: dict[str, int] = {}
        elements: list[_Element] = []
        for written in rule.pattern.split():
            opens, anchors, optional, repeats, needed, closes = _ELEMENT.findall(written)[0]
            places |= dict.fromkeys(opens + anchors + closes, len(elements))
            terms = [self._term(term) for term in (optional or needed).split("&")]
            elements.append(_Element(terms, bool(optional)))
            self.elements.append(
                (len(self.terms), len(self.terms) + len(terms), int(repeats or bool(optional)))
            )
            self.terms += terms
        for change in set(re.findall(r":(\w+)\}", rule.suggestion)) - {*self.named, *_BUILT_IN_CHANGES}:
            raise KeyError(change)
        if not {"[", "]"} <= places.keys():
            raise ValueError("it has no words in brackets")
        if elements[places["["]].is_optional or elements[places["]"]].is_optional:
            raise ValueError("its mark cannot begin or end with an optional word")
        leading = {at: each.terms[0] for at, each in enumerate(elements) if not each.is_optional}
        usable = [at for at, term in leading.items() if not (term.reads_tokens or term.negated)]
        if not usable or places.get("@", usable[0]) not in usable:
            raise ValueError("it needs an anchor: an element whose first term has only words and habits")
        # Every rule with a habit as its anchor is tried at every word that has any such habit.
        rarest = min(usable, key=lambda at: (leading[at].habits & ~RARE != 0, self._share(leading[at])))
        anchor = places.get("@", rarest)
        self.anchors.append(
            (leading[anchor], (len(self.rules), *self._best_gate(elements, anchor, places["["])))
        )
        marked = first + places["["], first + places["]"]
        self.rules.append((first, len(self.elements), first + anchor, *marked, KINDS.index(rule.kind)))

    def _share(self, term: _Term) -> float:
        """A guess at the share of all words for which a term holds. It bears only on speed."""
        habits = sum(
            _RARE_SHARE if bit & RARE else _HABIT_SHARE for bit in BITS.values() if bit & term.habits
        )
        return self.shares[term.forms] + self.shares[term.lemmas] + habits

    def _gate(self, element: _Element) -> tuple[float, tuple[int, ...]]:
        """The share of words that pass an element's quick tests, and those fields of a GATE."""
        quick = [term for term in element.terms if term.is_quick]
        lone = [term for term in quick if term.habits.bit_count() == 1 and not (term.forms or term.lemmas)]
        listing = [term for term in quick if term not in lone][:1]
        fields = [(term.forms, term.lemmas, term.habits) for term in listing] or [(_ALL, _NONE, 0)]
        return math.prod(map(self._share, lone + listing)), (*fields[0], sum({term.habits for term in lone}))

    def _best_gate(self, elements: list[_Element], anchor: int, marked: int) -> tuple[int, ...]:
        """A gate may be where an optional word of a list is, and then lets that word through too."""
        gates: list[tuple[Any, ...]] = [
            (0 if elements[anchor].terms[0].habits else 1.0, 0, _NONE, *self._gate(elements[anchor])[1])
        ]
        for step, side in ((1, elements[anchor + 1 :]), (-1, elements[:anchor][::-1])):
            for distance, element in enumerate(side[:GATE_REACH], 1):
                share, fields = self._gate(element)
                if not element.is_optional:
                    # The marked word is the one that is out of place, so it is the better of equal tests.
                    gates.append(
                        (share / (1 + (anchor + step * distance == marked)), step * distance, _NONE, *fields)
                    )
                    continue
                skipped, beyond = element.terms[0], side[distance : distance + 1]
                if (
                    beyond
                    and not beyond[0].is_optional
                    and skipped.is_quick
                    and not skipped.habits | skipped.lemmas
                ):
                    beyond_share, fields = self._gate(beyond[0])
                    gates.append((share + beyond_share, step * distance, skipped.forms, *fields))
                break
        return min(gates)[1:]

    def patterns(self) -> Patterns:
        members = np.zeros((len(self.sets), len(self.symbols)), np.bool_)
        sets = list(self.sets)
        for row, symbols in enumerate(sets):
            members[row, slice(None) if row == _ALL else list(symbols)] = True
        width = max(map(len, self.endings), default=0) + 1
        endings = np.frombuffer(b"".join(each.ljust(width, b"\0") for each in self.endings), np.uint8)
        by_habit = (len(self.symbols),)
        tried = sorted(
            {
                (form, gate)
                for term, gate in self.anchors
                for form in sets[term.forms] + by_habit * (term.habits > 0)
            }
        )
        anchors = [form for form, _ in tried]
        arrays = (
            members,
            endings.reshape(-1, width),
            np.array(self.terms, TERM),
            np.array(self.elements, ELEMENT),
            np.array(self.rules, RULE),
            np.array(
                [(*gate, [form] != anchors[at : at + 1]) for at, (form, gate) in enumerate(tried, 1)], GATE
            ),
            np.searchsorted(anchors, np.arange(len(self.symbols) + 2)),
        )
        habits = functools.reduce(operator.or_, (term.habits for term, _ in self.anchors), 0)
        return Patterns(build_table(hash_strings(self.symbols)), habits, *map(frozen, arrays))


class RuleList(NamedTuple):
    rules: list[Rule]
    named: dict[str, list[str]]  # The sets, and the changes of ending.


@functools.cache
def read_rules(pack: Pack) -> RuleList:
    found = RuleList([], {})
    for kind, first, second in pack.rows("error_rules", 3, ("set", "change", *KINDS[1:])):
        if kind in KINDS:
            found.rules.append(Rule(kind, first, second))
        else:
            found.named.setdefault(first, []).extend(second.split())
    return found


@functools.cache
def compiled_patterns(pack: Pack) -> Patterns:
    rules, named = read_rules(pack)
    compiler = _Compiler(named)
    for rule in rules:
        try:
            compiler.add(rule)
        except (KeyError, ValueError, RecursionError) as error:
            cause = f"{error} is unknown" if isinstance(error, KeyError) else error
            raise pack.fault("error_rules", f"the rule '{rule.pattern}' cannot be read: {cause}") from error
    return compiler.patterns()
