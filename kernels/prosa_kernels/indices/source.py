"""How a text relates to the passage that its writer read.

`Batch.sources` pairs each distinct `Source` with the rows that it belongs to. Other rows stay null.
"""

from typing import NamedTuple

import numpy as np

from prosa_kernels.hashing import MISSING, HashTable, lookup
from prosa_kernels.indices.cohesion.content import PER_CONTENT_WORD
from prosa_kernels.indices.declare import COUNT, SHARE, TAGS, Batch, Bundle, Quantity
from prosa_kernels.indices.marking import (
    SENTENCE,
    WORD,
    Counted,
    Log,
    Per,
    mark,
    mark_run,
)
from prosa_kernels.indices.source_index import Keywords
from prosa_kernels.indices.source_matching import (
    FEWEST_SHARED,
    Matching,
    best_candidate,
    empty_matching,
    find_candidates,
    match_keywords,
)
from prosa_kernels.indices.substrings import Substrings, extend_run
from prosa_kernels.jit import Array, frozen, kernel, span, wide
from prosa_kernels.model.tags import is_content
from prosa_kernels.model.tokens import Tokens

SHORTEST_COPY = 3

_STUDY = "literary study, elaborative n-grams"
_KEYWORDS = (
    "A keyword is any content lemma of the source; TAACO picks those that are unusually frequent there."
)
_TAACO = "Crossley, Kyle & Dascalu 2019"

RUNS = Bundle("source", TAGS, source=True, citation="Balyan, McCarthy & McNamara 2017")
_PAIRS, _TRIPLES = RUNS.kind("lemma pairs", WORD), RUNS.kind("lemma triples", WORD)
UNIGRAMS = RUNS.add(
    "elaborative_unigrams",
    "Number of content words whose lemma the source lacks.",
    COUNT,
    _STUDY,
    marks=WORD,
)
BIGRAMS = RUNS.add(
    "elaborative_bigrams",
    "Number of lemma pairs within a sentence that the source lacks.",
    COUNT,
    _STUDY,
    marks=WORD,
)
TRIGRAMS = RUNS.add(
    "elaborative_trigrams",
    "Number of lemma triples within a sentence that the source lacks.",
    COUNT,
    _STUDY,
    marks=WORD,
)
UNIGRAM_RATIO = RUNS.add(
    "elaborative_unigram_ratio",
    "Share of content words whose lemma the source lacks.",
    SHARE,
    marks=Counted(UNIGRAMS, per=PER_CONTENT_WORD),
)
BIGRAM_RATIO = RUNS.add(
    "elaborative_bigram_ratio",
    "Share of lemma pairs that the source lacks.",
    SHARE,
    marks=Counted(BIGRAMS, per=_PAIRS),
)
TRIGRAM_RATIO = RUNS.add(
    "elaborative_trigram_ratio",
    "Share of lemma triples that the source lacks.",
    SHARE,
    marks=Counted(TRIGRAMS, per=_TRIPLES),
)
LONGEST_COPY = RUNS.add(
    "longest_copied_run",
    "The most consecutive words that the source has in the same order, ignoring case and punctuation.",
    Quantity("words", integer=True),
    citation="Clough & Stevenson 2011",
    differs="An unbroken run, not the longest common subsequence, which allows gaps.",
    marks=Counted(WORD, measure="words"),
)
COPIED = RUNS.add(
    "copied_word_ratio",
    "Share of words that lie in a copied run of three or more.",
    SHARE,
    "Extractive fragment coverage",
    citation="Grusky, Naaman & Artzi 2018",
    differs="Runs of one or two words are not copies.",
    marks=Counted(WORD, measure="words"),
)
LENGTH_RATIO = RUNS.add(
    "source_length_ratio",
    "Words of the text over words of the source.",
    Quantity("ratio"),
    "Compression ratio",
    citation="Grusky, Naaman & Artzi 2018",
    differs="Its inverse.",
)


@kernel
def _runs(
    tokens: Tokens, rows: Array, forms: Substrings, lemmas: Substrings, size: int, out: Array, log: Log
) -> None:
    """Follow each text in `rows` through the source's substrings, by form and by lemma."""
    hashes = tokens.types.hash
    for text in rows:
        content_words = pairs = triples = new_words = new_pairs = new_triples = longest = copied = 0
        form_state = form_run = longest_end = wide(0)
        covered = tokens.text_words[text]
        for sentence in span(tokens.text_sentences, text):
            first = tokens.sentence_words[sentence]
            lemma_state = lemma_run = wide(0)
            for word in range(first, tokens.sentence_words[sentence + 1]):
                lemma_state, lemma_run = extend_run(
                    lemmas, lemma_state, lemma_run, hashes[tokens.word_lemma[word]]
                )
                content = is_content(tokens.tag[tokens.word_head[word]])
                content_words += content
                pairs += mark_run(log, _PAIRS, word - 1, word, word > first)
                triples += mark_run(log, _TRIPLES, word - 2, word, word > first + 1)
                new_words += mark(log, UNIGRAMS, word, content & (lemma_run < 1))
                new_pairs += mark_run(log, BIGRAMS, word - 1, word, (word > first) & (lemma_run < 2))
                new_triples += mark_run(log, TRIGRAMS, word - 2, word, (word > first + 1) & (lemma_run < 3))
                form_state, form_run = extend_run(forms, form_state, form_run, hashes[tokens.word_form[word]])
                longest_end = word if form_run > longest else longest_end
                longest = max(longest, form_run)
                if form_run >= SHORTEST_COPY:
                    copied += min(form_run, word + 1 - covered)
                    mark_run(log, COPIED, word + 1 - form_run, word, True)
                    covered = word + 1
        words = tokens.text_words[text + 1] - tokens.text_words[text]
        out[text, UNIGRAMS] = new_words
        out[text, BIGRAMS] = new_pairs
        out[text, TRIGRAMS] = new_triples
        out[text, UNIGRAM_RATIO] = new_words / content_words
        out[text, BIGRAM_RATIO] = new_pairs / pairs
        out[text, TRIGRAM_RATIO] = new_triples / triples
        out[text, LONGEST_COPY] = mark_run(log, LONGEST_COPY, longest_end + 1 - longest, longest_end, longest)
        out[text, COPIED] = copied / words
        out[text, LENGTH_RATIO] = words / size


@RUNS.counted_by
def _fill_runs(batch: Batch, out: Array, log: Log) -> None:
    for source, rows in batch.sources:
        _runs(batch.tokens, rows, source.forms, source.lemmas, source.words, out, log)


OVERLAP = Bundle("source", TAGS, source=True, citation=_TAACO)


def _count_keywords(batch: Batch) -> Array:
    counts = np.full(batch.rows, np.nan)
    for source, rows in batch.sources:
        counts[rows] = len(source.keywords.keyword_offsets) - 1
    return counts


KEYWORD_COVERAGE = OVERLAP.add(
    "source_keyword_coverage",
    "Share of the source's distinct content lemmas that the text uses.",
    SHARE,
    "TAACO keyword overlap",
    differs=_KEYWORDS,
    marks=Counted(WORD, per=Per("content lemmas of the source", _count_keywords)),
)
BEST_OVERLAP = OVERLAP.add(
    "source_sentence_overlap",
    "Share of a sentence's distinct content lemmas that the best-matching source sentence has, averaged over "
    "sentences.",
    SHARE,
    citation="Jing & McKeown 1999",
    differs="Matches sets of lemmas, not word positions.",
)
SENTENCES_USED = OVERLAP.add(
    "source_sentences_used",
    "Number of source sentences that the text draws on. Each sentence takes the source sentence that has "
    "most of its unmatched content lemmas, for as long as that is two or more.",
    COUNT,
    citation="Jing & McKeown 1999",
    differs="Matches sets of lemmas, not word positions.",
    marks=SENTENCE,
)


class _Scratch(NamedTuple):
    lemma_sentence: Array  # per type of the batch: the last sentence that had it
    keyword_text: Array  # per keyword: the last text that used it
    used_by: Array  # per source sentence: the last text that drew on it


@kernel
def _overlap(
    tokens: Tokens, rows: Array, source: Keywords, scratch: _Scratch, matching: Matching, out: Array, log: Log
) -> None:
    for text in rows:
        keywords = used = scored = 0
        overlaps = 0.0
        for sentence in span(tokens.text_sentences, text):
            distinct = own = wide(0)
            for word in span(tokens.sentence_words, sentence):
                lemma = tokens.word_lemma[word]
                if (
                    not is_content(tokens.tag[tokens.word_head[word]])
                    or scratch.lemma_sentence[lemma] == sentence
                ):
                    continue
                scratch.lemma_sentence[lemma] = sentence
                distinct += 1
                keyword = lookup(source.numbers, tokens.types.hash[lemma])
                if keyword == MISSING:
                    continue
                keywords += mark(log, KEYWORD_COVERAGE, word, scratch.keyword_text[keyword] != text)
                scratch.keyword_text[keyword] = text
                matching.unmatched_in[keyword], matching.own[own] = sentence, keyword
                own += 1
            candidates, are_all = find_candidates(source, matching, own, sentence)
            best, most, left = best_candidate(matching, candidates)
            if distinct:
                overlaps += most / distinct
                scored += 1
            while most >= FEWEST_SHARED:
                used += mark(log, SENTENCES_USED, sentence, scratch.used_by[best] != text)
                scratch.used_by[best] = text
                match_keywords(source, matching, own, left, best, sentence, are_all)
                best, most, left = best_candidate(matching, left)
            for place in range(candidates):
                matching.shared[matching.candidates[place]] = 0
        out[text, KEYWORD_COVERAGE] = keywords / len(scratch.keyword_text)
        out[text, BEST_OVERLAP] = overlaps / scored
        out[text, SENTENCES_USED] = used


@OVERLAP.counted_by
def _fill_overlap(batch: Batch, out: Array, log: Log) -> None:
    lemma_sentence = np.full(batch.types, MISSING)
    for source, rows in batch.sources:
        keywords = source.keywords
        sizes = len(keywords.keyword_offsets) - 1, len(keywords.sentence_offsets)
        scratch = _Scratch(lemma_sentence, *(np.full(size, MISSING) for size in sizes))
        _overlap(batch.tokens, rows, keywords, scratch, empty_matching(keywords), out, log)


@kernel
def _mark_keywords(tokens: Tokens, rows: Array, keywords: HashTable, marks: Array) -> None:
    for text in rows:
        for word in span(tokens.text_words, text):
            listed = lookup(keywords, tokens.types.hash[tokens.word_lemma[word]]) != MISSING
            marks[word] = listed & is_content(tokens.tag[tokens.word_head[word]])


def source_keywords(batch: Batch) -> Array:
    """Whether each word is one of its source's content lemmas. True throughout a row without a source."""
    marks = np.ones(len(batch.tokens.word_form), np.bool_)
    for source, rows in batch.sources:
        _mark_keywords(batch.tokens, rows, source.keywords.numbers, marks)
    return frozen(marks)
