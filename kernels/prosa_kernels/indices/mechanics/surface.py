"""Errors that show without a parse: spelling, capitals, spacing, doubled words, `a` and `an`."""

import numpy as np

from prosa_kernels.indices import roles
from prosa_kernels.indices.citations import EDUCATION_STUDY
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TAGS, Batch, Block
from prosa_kernels.indices.mechanics.marks import count_marks, sizes
from prosa_kernels.jit import Array, frozen, helper, kernel
from prosa_kernels.model import shapes, tags
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import NEEDS_CAPITAL, VOWEL_SOUND, WELL_SPELLED
from prosa_kernels.spans import span, unsigned

# A column's number is also its bit in the marks.
SURFACE = Block("mechanics", TAGS, pack=True, citation="Attali & Burstein 2006")
MISSPELLINGS = SURFACE.add(
    "misspelling_ratio",
    "Share of words that the dictionary lacks, not counting names, acronyms, numbers, addresses and "
    "anonymisation marks. US and UK spellings are both right.",
    SHARE,
    education=(74,),
    citation=EDUCATION_STUDY,
    differs="A share, not a percentage, from open dictionaries in place of Unitex-PB. A slip that spells "
    "another word is not found.",
)
LOWER_CASE_OPENINGS = SURFACE.add(
    "uncapitalised_sentence_ratio", "Share of sentences that begin with a lower-case letter.", SHARE
)
LOWER_CASE_NAMES = SURFACE.add(
    "uncapitalised_word_incidence",
    "Words that always need a capital (`i`, `english`, `lisboa`) and lack it, per 1,000 words. A "
    "sentence's first word is not counted again.",
    INCIDENCE,
)
SPACING = SURFACE.add(
    "spacing_error_incidence",
    "Commas, colons, semicolons and sentence-final marks with a space before them, or with none before "
    "the next word, per 1,000 words.",
    INCIDENCE,
)
DOUBLED_WORDS = SURFACE.add(
    "doubled_word_incidence",
    "Words written twice in a row (`the the`; not `had had` or names), per 1,000 words.",
    INCIDENCE,
)
ARTICLE_FORMS = SURFACE.add(
    "a_an_error_incidence",
    "`A` before a vowel sound and `an` before a consonant sound, per 1,000 words.",
    INCIDENCE,
    only_in="en",
)

_UNCHECKED = (
    shapes.HAS_DIGIT | shapes.PLACEHOLDER | shapes.ADDRESS | shapes.FOREIGN_SCRIPT | shapes.ABBREVIATION
)
_CAPITALS = shapes.CAPITALISED | shapes.INNER_CAPITAL
_LONGEST_ACRONYM = 4
_CLOSING_MARKS = sum(1 << byte for byte in b",.;:!?")


@helper
def _is_misspelt(tokens: Tokens, word: int, shape: int, opens_sentence: bool) -> bool:
    """For a word that the dictionary lacks. Where a capital is no sign of a name, the tag decides."""
    letters = tokens.types.letters[tokens.word_form[word]]
    if shape & _UNCHECKED or letters < 2:
        return False
    if not shape & _CAPITALS:
        return True
    if tokens.tag[unsigned(tokens.word_head[word])] == tags.PROPN:
        return False
    if shape & shapes.ALL_CAPITALS:
        return letters > _LONGEST_ACRONYM
    return opens_sentence and not shape & shapes.INNER_CAPITAL


@helper
def _is_badly_spaced(tokens: Tokens, token: int, first: int, end: int) -> bool:
    """For a token in no word, within a text's tokens. Runs of marks, such as `. . .` and `:)`, are let be."""
    form = tokens.form[token]
    byte = tokens.types.text[tokens.types.offsets[form]]
    is_single = tokens.types.offsets[form + 1] - tokens.types.offsets[form] == 1
    if not (is_single and byte < 64 and _CLOSING_MARKS >> byte & 1) or token == first:
        return False
    before = tokens.shape[token - 1]
    after = tokens.shape[token + 1] if token + 1 < end else shapes.SPACE_BEFORE
    if not after & shapes.SPACE_BEFORE:
        return after & shapes.HAS_LETTER != 0 and (before | after) & shapes.ADDRESS == 0
    in_run = token + 1 < end and tokens.form[token + 1] == form
    follows_word = before & (shapes.HAS_LETTER | shapes.HAS_DIGIT) != 0 and before & shapes.ADDRESS == 0
    return tokens.shape[token] & shapes.SPACE_BEFORE != 0 and follows_word and not in_run


@helper
def _is_wrong_article(role: int, flags: int, next_shape: int) -> bool:
    """Only before an ordinary word: an acronym may be spelled out or spoken."""
    if not flags & WELL_SPELLED or next_shape & (_UNCHECKED | shapes.INNER_CAPITAL | shapes.ALL_CAPITALS):
        return False
    return role & (roles.BEFORE_CONSONANT if flags & VOWEL_SOUND else roles.BEFORE_VOWEL) != 0


@kernel
def _mark_surface(tokens: Tokens, type_flags: Array, type_roles: Array, marks: Array) -> None:
    for text in range(len(tokens.text_sentences) - 1):
        for sentence in span(tokens.text_sentences, text):
            opening, end = tokens.sentence_words[sentence], tokens.sentence_words[sentence + 1]
            for word in range(opening, end):
                token, form = tokens.word_first[word], tokens.word_form[word]
                flags, role, shape = type_flags[form], type_roles[form], tokens.shape[token]
                is_lower_case = (shape & (_CAPITALS | _UNCHECKED | shapes.HAS_LETTER)) == shapes.HAS_LETTER
                mark = is_lower_case * (
                    1 << LOWER_CASE_OPENINGS
                    if word == opening
                    else (flags & NEEDS_CAPITAL != 0) << LOWER_CASE_NAMES
                )
                if not flags & WELL_SPELLED or role & roles.MISSPELT:
                    part = token + 1
                    while part < len(marks) and tokens.shape[part] & shapes.CONTINUES_WORD:
                        shape |= tokens.shape[part] & (_UNCHECKED | shapes.CAPITALISED)
                        part += 1
                    mark |= _is_misspelt(tokens, word, shape, word == opening) << MISSPELLINGS
                if word + 1 < end and tokens.word_first[word + 1] == token + 1:
                    following, next_shape = tokens.word_form[word + 1], tokens.shape[token + 1]
                    if following == form and not role & roles.DOUBLES:
                        mark |= (next_shape & (shapes.CAPITALISED | _UNCHECKED) == 0) << DOUBLED_WORDS
                    elif role & (roles.BEFORE_VOWEL | roles.BEFORE_CONSONANT):
                        is_article = tokens.tag[token] == tags.DET and (is_lower_case or word == opening)
                        if is_article and tokens.types.letters[following] > 1:
                            mark |= (
                                _is_wrong_article(role, type_flags[following], next_shape) << ARTICLE_FORMS
                            )
                marks[token] = mark
        first, end = tokens.text_tokens[text], tokens.text_tokens[text + 1]
        for token in range(first, end):
            if not tokens.shape[token] & (shapes.HAS_LETTER | shapes.HAS_DIGIT | shapes.CONTINUES_WORD):
                marks[token] |= _is_badly_spaced(tokens, token, first, end) << SPACING


def surface_marks(batch: Batch) -> Array:
    """Ask for them through `batch.shared`."""
    marks = np.zeros(len(batch.tokens.form), np.uint8)
    _mark_surface(batch.tokens, batch.word_data.flags, batch.shared(roles.type_roles), marks)
    return frozen(marks)


@SURFACE.filled_by
def _fill_surface(batch: Batch, out: Array) -> None:
    counts = count_marks(batch.shared(surface_marks), batch.tokens)
    words = sizes(batch.tokens.text_words)
    out[:] = 1000 * counts[:, : out.shape[1]] / words[:, None]
    out[:, MISSPELLINGS] = counts[:, MISSPELLINGS] / words
    out[:, LOWER_CASE_OPENINGS] = counts[:, LOWER_CASE_OPENINGS] / sizes(batch.tokens.text_sentences)
