"""Connectives by relation and polarity, logical operators and negations."""

import functools
from typing import NamedTuple

import numpy as np

from prosa_kernels.indices import roles
from prosa_kernels.indices.citations import COH_METRIX_PORT, EDUCATION_STUDY
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TAGS, Batch, Bundle, Pack
from prosa_kernels.indices.marking import TOKEN, WORD, Counted, Log, mark, mark_run
from prosa_kernels.jit import Array, frozen, helper, kernel, span, wide
from prosa_kernels.model import tags
from prosa_kernels.model.shapes import CONTINUES_WORD
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.phrases import (
    Matches,
    Phrases,
    compile_phrases,
    expand_alternatives,
    match_phrases,
    prefetch_words,
)

_OWN_LIST = "Prosa's own list. A word with other uses, such as `so` or `como`, counts only as a connective."
#: How many of each kind are found, against Coh-Metrix.
_FEWER = {
    "all": "Finds about three quarters as many as Coh-Metrix. ",
    "temporal": "Finds about three fifths as many as Coh-Metrix, and follows it only loosely. ",
    "causal": "Finds about a quarter as many as Coh-Metrix, and follows it only loosely. ",
    "logical": "Finds about a third as many as Coh-Metrix. ",
}

CONNECTIVES = Bundle("connectives", TAGS, pack=("connectives", "roles"), differs=_OWN_LIST)
ALL = CONNECTIVES.add(
    "connective_incidence",
    "Connectives per 1,000 words. A phrase such as `on the other hand` is one.",
    INCIDENCE,
    "Coh-Metrix CNCAll",
    education=(18,),
    differs=_FEWER["all"] + _OWN_LIST,
    marks=WORD,
)
#: For each relation: its Coh-Metrix index, and examples of each polarity.
_RELATIONS = {
    "additive": ("CNCAdd", "`and`, `for example`, `além disso`", "`but`, `instead`, `porém`"),
    "temporal": ("CNCTemp", "`then`, `before`, `quando`", "`until`, `no longer`, `até que`"),
    "causal": ("CNCCaus", "`because`, `in order to`, `por isso`", "`although`, `unless`, `embora`"),
    "logical": ("CNCLogic", "`or`, `if`, `portanto`", "`however`, `although`, `mas`"),
}
#: The columns that each label of the list counts in, as bits.
_COLUMNS: dict[str, int] = {}


def _declare_relations() -> None:
    polarities = {
        sign: CONNECTIVES.add(
            f"{polarity}_connective_incidence",
            f"Connectives that {effect} what was said, per 1,000 words.",
            INCIDENCE,
            f"Coh-Metrix CNC{polarity[:3].title()}",
            marks=WORD,
        )
        for sign, polarity, effect in (("+", "positive", "extend"), ("-", "negative", "oppose or end"))
    }
    rows = iter(range(19, 27))
    for relation, (corresponds, *examples) in _RELATIONS.items():
        either = CONNECTIVES.add(
            f"{relation}_connective_incidence",
            f"{relation.title()} connectives of either polarity per 1,000 words.",
            INCIDENCE,
            f"Coh-Metrix {corresponds}",
            differs=_FEWER.get(relation, "") + _OWN_LIST,
            marks=WORD,
        )
        for sign, polarity, example in zip("+-", ("positive", "negative"), examples, strict=True):
            column = CONNECTIVES.add(
                f"{polarity}_{relation}_connective_incidence",
                f"{polarity.title()} {relation} connectives ({example}) per 1,000 words.",
                INCIDENCE,
                education=(next(rows),),
                citation=f"Louwerse 2001; {COH_METRIX_PORT}",
                marks=WORD,
            )
            _COLUMNS[relation + sign] = 1 << ALL | 1 << polarities[sign] | 1 << either | 1 << column


_declare_relations()
MARKERS = CONNECTIVES.add(
    "discourse_marker_ratio",
    "Connectives other than a bare `and` or `or`, per word.",
    SHARE,
    education=(66,),
    marks=WORD,
    citation=EDUCATION_STUDY,
)
AMBIGUOUS = CONNECTIVES.add(
    "ambiguous_marker_ratio",
    "Share of those markers that can signal more than one relation, such as `since`, `while` or `pois`.",
    SHARE,
    education=(67,),
    marks=Counted(WORD, per=MARKERS),
    citation=EDUCATION_STUDY,
)

# A connective's uses are bits: one for each tag, then these, which the pack's list explains.
_USES = (*tags.NAMES, "opening", "set_off", "linking", "closing", "fronted")
_OPENING, _SET_OFF, _LINKING, _CLOSING, _FRONTED = (1 << use for use in range(len(tags.NAMES), len(_USES)))
_ANY_USE = -1
_OPENERS = 1 << tags.ADV | 1 << tags.ADP | 1 << tags.CCONJ | 1 << tags.SCONJ


class _Entries(NamedTuple):
    """For each phrase, as bits: the columns that it counts in, and the uses in which it does."""

    columns: Array
    uses: Array


@functools.cache
def _connectives(pack: Pack) -> tuple[Phrases, _Entries]:
    listed = pack.roles("roles", roles.ROLES)
    bare = {(word,) for word in listed["and"] + listed["or"]}
    phrases, entries = [], []
    for row in pack.rows("connectives"):
        line, labels, ambiguous, uses = (*row, "", "", "")[:4]
        columns = bool(ambiguous) << AMBIGUOUS
        for label in labels.split():
            columns |= _COLUMNS[label]
        use_bits = sum(1 << _USES.index(use) for use in uses.split()) or _ANY_USE
        for phrase in expand_alternatives(line):
            phrases.append(phrase)
            entries.append((columns | bool(labels and phrase not in bare) << MARKERS, use_bits))
    return compile_phrases(phrases), _Entries(
        *(frozen(np.array(c, np.int64)) for c in zip(*entries, strict=True))
    )


@helper
def _uses(tokens: Tokens, sentence: int, first_word: int, last_word: int) -> int:
    """The uses that fit these words where they stand."""
    first = tokens.word_first[first_word]
    after, end = tokens.word_first[last_word] + 1, tokens.sentence_tokens[sentence + 1]
    while after < end and tokens.shape[after] & CONTINUES_WORD:
        after += 1
    tag = tokens.tag[first]
    previous = tokens.tag[first - 1] if first_word > tokens.sentence_words[sentence] else tags.PUNCT
    following = tokens.tag[after] if after < end else tags.PUNCT
    uses = 1 << tag
    if previous == tags.PUNCT or previous == tags.CCONJ:
        uses |= _OPENING * (_OPENERS >> tag & 1) | _SET_OFF * (following == tags.PUNCT)
        uses |= _FRONTED * (tag == tags.SCONJ)
    if tag == tags.ADV and following != tags.ADJ and following != tags.ADV:
        uses |= _CLOSING if following == tags.PUNCT else _LINKING
    return uses


@kernel
def _count_connectives(tokens: Tokens, matches: Matches, entries: _Entries, out: Array, log: Log) -> None:
    """1000 × matches / words for each column. A match counts only in a use that its entry allows."""
    for text in range(len(out)):
        for column in range(AMBIGUOUS + 1):
            out[text, column] = 0
        sentence = wide(tokens.text_sentences[text])
        for match in span(matches.text_matches, text):
            prefetch_words(tokens, matches.first, match)
            entry, word = matches.entry[match], matches.first[match]
            last = word + matches.length[match] - 1
            if entries.uses[entry] != _ANY_USE:
                while tokens.sentence_words[sentence + 1] <= word:
                    sentence += 1
                if not entries.uses[entry] & _uses(tokens, sentence, word, last):
                    continue
            for column in range(AMBIGUOUS + 1):
                out[text, column] += mark_run(log, column, word, last, entries.columns[entry] >> column & 1)
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, AMBIGUOUS] /= out[text, MARKERS]
        out[text, MARKERS] /= words
        for column in range(MARKERS):
            out[text, column] = 1000 * out[text, column] / words


@CONNECTIVES.counted_by
def _fill_connectives(batch: Batch, out: Array, log: Log) -> None:
    phrases, entries = _connectives(batch.pack)
    _count_connectives(
        batch.tokens, match_phrases(phrases, batch.tokens, batch.tokens.word_form), entries, out, log
    )


OPERATORS = Bundle("connectives", TAGS, pack=("roles",), citation=COH_METRIX_PORT)
LOGICAL_OPERATORS = OPERATORS.add(
    "logical_operator_incidence",
    "`And`, `or`, `if` and negations per 1,000 words.",
    INCIDENCE,
    education=(27,),
    differs="A combination such as `if and only if` counts once for each operator in it.",
    marks=Counted((1, 2, 3, 4)),  # The four columns below.
)
ANDS = OPERATORS.add("and_incidence", "`And` (`e`) per 1,000 words.", INCIDENCE, education=(28,), marks=TOKEN)
ORS = OPERATORS.add("or_incidence", "`Or` (`ou`) per 1,000 words.", INCIDENCE, education=(29,), marks=TOKEN)
IFS = OPERATORS.add(
    "if_incidence", "`If` (`se`, as a conjunction) per 1,000 words.", INCIDENCE, education=(30,), marks=TOKEN
)
NEGATIONS = OPERATORS.add(
    "negation_incidence",
    "Negative words (`not`, `n't`, `never`, `nobody`; `não`, `nem`, `nada`) per 1,000 words.",
    INCIDENCE,
    "Coh-Metrix DRNEG",
    education=(31,),
    marks=TOKEN,
    differs="Prosa's own list, with `n't`, `nothing` and `nobody`, finds about 1.6 times as many as "
    "Coh-Metrix. `No` as an answer is not counted.",
)


@kernel
def _count_operators(tokens: Tokens, token_roles: Array, out: Array, log: Log) -> None:
    for text in range(len(out)):
        ands = ors = ifs = negations = 0
        for token in span(tokens.text_tokens, text):
            role, tag = token_roles[token], tokens.tag[token]
            ands += mark(log, ANDS, token, role & roles.AND != 0)
            ors += mark(log, ORS, token, role & roles.OR != 0)
            ifs += mark(log, IFS, token, (role & roles.IF != 0) & (tag != tags.PRON))
            negations += mark(
                log, NEGATIONS, token, (role & roles.NEGATION != 0) & (tag != tags.INTJ) & (tag != tags.VERB)
            )
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, LOGICAL_OPERATORS] = 1000 * (ands + ors + ifs + negations) / words
        out[text, ANDS] = 1000 * ands / words
        out[text, ORS] = 1000 * ors / words
        out[text, IFS] = 1000 * ifs / words
        out[text, NEGATIONS] = 1000 * negations / words


@OPERATORS.counted_by
def _fill_operators(batch: Batch, out: Array, log: Log) -> None:
    _count_operators(batch.tokens, batch.shared(roles.token_roles), out, log)
