"""How sentences are built from clauses."""

import numpy as np

from prosa_kernels.hints import either
from prosa_kernels.indices import clauses
from prosa_kernels.indices.citations import EDUCATION_STUDY, GRAMMATICAL_COMPLEXITY, L2SCA
from prosa_kernels.indices.clauses import bit_set, is_in
from prosa_kernels.indices.declare import COH_METRIX, INCIDENCE, SHARE, TREES, Batch, Bundle, Quantity
from prosa_kernels.indices.marking import (
    PER_SENTENCE,
    PER_WORD,
    SENTENCE,
    TOKEN,
    Counted,
    Log,
    mark,
)
from prosa_kernels.indices.syntax.extents import (
    PHRASE,
    T_UNIT,
    VERB_GROUP,
    clause,
)
from prosa_kernels.jit import Array, kernel, span, subroutine
from prosa_kernels.model import morphology, relations, tags
from prosa_kernels.model.tokens import Tokens

_CLAUSES = Quantity("clauses")
_PER_SENTENCE = Quantity("per sentence")
_T_UNITS = (
    "From dependency trees. Coordinated verbs with no written subject (`Come in and sit down`) are a T-unit "
    "each, and one in L2SCA."
)
_FINITE_CLAUSES = (
    "From dependency trees. Each of several coordinated finite verbs is a clause, where L2SCA counts one, "
    "and a fragment with no finite verb is none, where L2SCA counts one."
)

SENTENCES = Bundle(
    "syntax",
    TREES,
    citation=EDUCATION_STUDY,
    differs="From Universal Dependencies trees.",
)
_FINITE = SENTENCES.kind("finite clauses", clause(clauses.FINITE))
_DEPENDENT = SENTENCES.kind("dependent clauses", clause(clauses.DEPENDENT))
_ALL = SENTENCES.kind("clauses", clause(clauses.CLAUSE))
_MAIN = SENTENCES.kind("T-units", T_UNIT)
LEFT_EMBEDDING = SENTENCES.add(
    "words_before_main_verb",
    "Mean number of words before the main clause's lexical verb or copula, in sentences that have one.",
    Quantity("words"),
    "Coh-Metrix SYNLE",
    education=(15,),
    differs="From Universal Dependencies trees. About a fifth higher than Coh-Metrix's values.",
    citation=COH_METRIX,
)
PASSIVE_SENTENCES = SENTENCES.add(
    "passive_sentence_ratio",
    "Share of sentences with a passive auxiliary. Bare participles and Portuguese `se` do not count.",
    SHARE,
    education=(48,),
    marks=SENTENCE,
)
AGENTLESS_PASSIVES = SENTENCES.add(
    "agentless_passive_incidence",
    "Passives with no agent, per 1,000 words.",
    INCIDENCE,
    "Coh-Metrix DRPVAL",
    differs="From Universal Dependencies trees, which find about 1.3 times as many as Coh-Metrix.",
    citation=COH_METRIX,
    marks=VERB_GROUP,
)
COORDINATE_OPENINGS = SENTENCES.add(
    "coordinate_opening_ratio",
    "Share of sentences whose first word is a coordinating conjunction.",
    SHARE,
    education=(50,),
    marks=SENTENCE,
)
COMMONEST_CLAUSE_COUNT = SENTENCES.add(
    "clauses_per_sentence_mode",
    "The commonest number of clauses in a sentence; the smallest, in a tie.",
    _CLAUSES,
    education=(51,),
)
CLAUSES_PER_SENTENCE = SENTENCES.add(
    "clauses_per_sentence",
    "Mean number of clauses, finite or not. A clause has a lexical verb or a copula; an open complement "
    "(`wants to go`, `pode fazer`) is part of its governor's clause.",
    _CLAUSES,
    education=(52,),
    marks=Counted(_ALL, per=PER_SENTENCE),
)
COORDINATORS = SENTENCES.add(
    "coordinating_conjunction_incidence",
    "Coordinating conjunctions per 1,000 words.",
    INCIDENCE,
    education=(53,),
    differs="Per 1,000 words, not per word.",
    marks=TOKEN,
)
ADJUNCTS = SENTENCES.add(
    "adverbial_adjuncts_per_sentence",
    "Mean number of adverbs, oblique phrases and adverbial clauses that modify a verb or predicate. "
    "Negation is not counted.",
    _PER_SENTENCE,
    education=(63,),
    differs="Universal Dependencies does not tell an oblique adjunct from a prepositional complement.",
    marks=Counted(PHRASE, per=PER_SENTENCE),
)
T_UNITS = SENTENCES.add(
    "t_units_per_sentence",
    "Mean number of T-units: main clauses, each with what depends on it. Verbs that share a subject are "
    "one T-unit, and so is a fragment.",
    Quantity("T-units", 1),
    "L2SCA T/S",
    differs=_T_UNITS,
    citation=L2SCA,
    marks=Counted(_MAIN, per=PER_SENTENCE),
)
COORDINATE_CLAUSES = SENTENCES.add(
    "coordinate_clauses_per_sentence",
    "Mean number of main clauses that a conjunction joins to an earlier one in the sentence.",
    _CLAUSES,
    citation="Hunt 1965",
    differs="Main-clause coordination, without the clauses that only punctuation joins.",
    marks=Counted(T_UNIT, per=PER_SENTENCE),
)
T_UNIT_LENGTH = SENTENCES.add(
    "words_per_t_unit",
    "Mean length of a T-unit.",
    Quantity("words"),
    "L2SCA MLT",
    differs=f"{_T_UNITS} `Didn't` is one word, and two in L2SCA.",
    citation=f"Hunt 1965; {L2SCA}",
    marks=Counted(_MAIN, per=PER_WORD, inverse=True),
)
CLAUSE_LENGTH = SENTENCES.add(
    "words_per_finite_clause",
    "Words per finite clause.",
    Quantity("words"),
    "L2SCA MLC",
    citation=L2SCA,
    differs=f"{_FINITE_CLAUSES} `Didn't` is one word, and two in L2SCA.",
    marks=Counted(_FINITE, per=PER_WORD, inverse=True),
)
SUBORDINATION = SENTENCES.add(
    "dependent_clauses_per_t_unit",
    "Finite adverbial, complement and relative clauses per T-unit, coordinated ones included.",
    _CLAUSES,
    "L2SCA DC/T",
    differs=f"{_T_UNITS} `That she sang and we danced` is two dependent clauses, and one in L2SCA.",
    citation=L2SCA,
    marks=Counted(_DEPENDENT, per=_MAIN),
)
DEPENDENT_CLAUSES = SENTENCES.add(
    "dependent_clause_ratio",
    "Share of finite clauses that are adverbial, complement or relative clauses.",
    SHARE,
    "L2SCA DC/C",
    differs=f"{_FINITE_CLAUSES} Verbs that share a written subject are still one dependent clause.",
    citation=L2SCA,
    marks=Counted(_DEPENDENT, per=_FINITE),
)
NONFINITE_CLAUSES = SENTENCES.add(
    "nonfinite_clause_ratio",
    "Share of clauses with no finite verb.",
    SHARE,
    citation=GRAMMATICAL_COMPLEXITY,
    marks=Counted(clause(clauses.CLAUSE), per=_ALL),
)

_ADVERBIAL = bit_set(relations.ADVMOD, relations.OBL, relations.ADVCL)
_JOINED_MAIN = clauses.MAIN | clauses.COORDINATOR


@subroutine
def _count_adjuncts(tokens: Tokens, facts: Array, text: int, log: Log) -> int:
    adjuncts = 0
    for token in span(tokens.text_tokens, text):
        head = tokens.head[token]
        modifies_verb = (facts[head] & clauses.CLAUSE != 0) | (tokens.tag[head] == tags.VERB)
        is_positive = tokens.morphology[token] & morphology.NEGATIVE == 0
        adjuncts += mark(
            log, ADJUNCTS, token, is_in(_ADVERBIAL, tokens.relation[token]) & modifies_verb & is_positive
        )
    return adjuncts


@subroutine
def _read_sentence(tokens: Tokens, facts: Array, sentence: int, log: Log) -> tuple[int, int, int]:
    """The number of its clauses, all the facts of its tokens, and its main verb or copula, or -1."""
    count = present = 0
    root = copula = -1
    for token in span(tokens.sentence_tokens, sentence):
        head = tokens.head[token]
        present |= facts[token]
        count += mark(log, _ALL, token, facts[token] & clauses.CLAUSE)
        root = either(head == token, token, root)
        copula = either(
            (tokens.relation[token] == relations.COP) & (tokens.head[head] == head), token, copula
        )
    is_clause = root >= 0 and facts[root] & clauses.CLAUSE != 0
    return count, present, either(is_clause, either(copula >= 0, copula, root), -1)


@kernel
def _sentences(tokens: Tokens, facts: Array, tally: Array, out: Array, log: Log) -> None:
    """Count the clauses, T-units and passives of each sentence, from the `clause_facts` of its tokens."""
    for text in range(len(out)):
        before_verb = with_verb = passives = agentless = coordinate = longest = 0
        total = finite = dependent = t_units = joined = coordinators = 0
        for token in span(tokens.text_tokens, text):
            fact, head = facts[token], tokens.head[token]
            finite += mark(log, _FINITE, token, fact & clauses.FINITE != 0)
            mark(log, NONFINITE_CLAUSES, token, fact & (clauses.CLAUSE | clauses.FINITE) == clauses.CLAUSE)
            dependent += mark(log, _DEPENDENT, token, fact & clauses.DEPENDENT != 0)
            t_units += mark(log, _MAIN, token, fact & clauses.MAIN != 0)
            is_joined = (fact & _JOINED_MAIN == _JOINED_MAIN) & (head != token)
            joined += mark(log, COORDINATE_CLAUSES, token, is_joined)
            is_agentless = fact & (clauses.PASSIVE | clauses.AGENT) == clauses.PASSIVE
            agentless += mark(log, AGENTLESS_PASSIVES, token, is_agentless)
            coordinators += mark(log, COORDINATORS, token, tokens.tag[token] == tags.CCONJ)
        adjuncts = _count_adjuncts(tokens, facts, text, log)
        for sentence in span(tokens.text_sentences, text):
            count, present, verb = _read_sentence(tokens, facts, sentence, log)
            opening = tokens.word_first[tokens.sentence_words[sentence]]
            coordinate += mark(log, COORDINATE_OPENINGS, sentence, tokens.tag[opening] == tags.CCONJ)
            passives += mark(log, PASSIVE_SENTENCES, sentence, present & clauses.PASSIVE != 0)
            total += count
            tally[count] += 1
            longest = max(longest, count)
            if verb >= 0:
                with_verb += 1
                for word in span(tokens.sentence_words, sentence):
                    if tokens.word_first[word] >= verb:
                        break
                    before_verb += 1
        commonest = most = 0
        for count in range(longest + 1):
            if tally[count] > most:
                commonest, most = count, tally[count]
            tally[count] = 0
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        sentences = tokens.text_sentences[text + 1] - tokens.text_sentences[text]
        out[text, LEFT_EMBEDDING] = before_verb / with_verb
        out[text, PASSIVE_SENTENCES] = passives / sentences
        out[text, AGENTLESS_PASSIVES] = 1000 * agentless / words
        out[text, COORDINATE_OPENINGS] = coordinate / sentences
        out[text, COMMONEST_CLAUSE_COUNT] = commonest
        out[text, CLAUSES_PER_SENTENCE] = total / sentences
        out[text, COORDINATORS] = 1000 * coordinators / words
        out[text, ADJUNCTS] = adjuncts / sentences
        out[text, T_UNITS] = t_units / sentences
        out[text, COORDINATE_CLAUSES] = joined / sentences
        out[text, T_UNIT_LENGTH] = words / t_units
        out[text, CLAUSE_LENGTH] = words / finite
        out[text, SUBORDINATION] = dependent / t_units
        out[text, DEPENDENT_CLAUSES] = dependent / finite
        out[text, NONFINITE_CLAUSES] = (total - finite) / total


@SENTENCES.counted_by
def _fill_sentences(batch: Batch, out: Array, log: Log) -> None:
    tally = np.zeros(len(batch.tokens.head) + 1, np.int32)  # Sentences by their number of clauses.
    _sentences(batch.tokens, batch.shared(clauses.clause_facts), tally, out, log)
