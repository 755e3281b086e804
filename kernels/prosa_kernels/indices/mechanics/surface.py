"""Errors that show without a parse: spelling, capitals, spacing, doubled words, `a` and `an`."""

import numpy as np

from prosa_kernels.capitals import IN_CAPITALS
from prosa_kernels.indices import roles
from prosa_kernels.indices.citations import EDUCATION_STUDY
from prosa_kernels.indices.declare import INCIDENCE, SHARE, TAGS, Batch, Bundle
from prosa_kernels.indices.marking import PER_SENTENCE, PER_WORD, TOKEN, Counted, Marker
from prosa_kernels.indices.mechanics.marks import (
    Suggestions,
    count_marks,
    only_byte,
    open_suggester,
    recased_tokens,
    sizes,
    with_bit,
    word_ends,
)
from prosa_kernels.jit import Array, frozen, helper, kernel, span, wide
from prosa_kernels.language.syllables import has_vowel
from prosa_kernels.model import shapes, tags
from prosa_kernels.model.tokens import Tokens
from prosa_kernels.model.word_data import NEEDS_CAPITAL, VOWEL_SOUND, WELL_SPELLED

# A column's number is also its bit in the marks.
SURFACE = Bundle("mechanics", TAGS, pack=("words", "roles"), citation="Attali & Burstein 2006")
MISSPELLINGS = SURFACE.add(
    "misspelling_ratio",
    "Share of words that the dictionary lacks, not counting names, acronyms, numbers, addresses and "
    "anonymisation marks. US and UK spellings are both right. Text in capitals is checked too.",
    SHARE,
    education=(74,),
    citation=EDUCATION_STUDY,
    differs="A share, not a percentage, from open dictionaries in place of Unitex-PB. A slip that spells "
    "another word is not found.",
    marks=Counted(TOKEN, per=PER_WORD),
)
LOWER_CASE_OPENINGS = SURFACE.add(
    "uncapitalised_sentence_ratio",
    "Share of sentences that begin with a lower-case letter.",
    SHARE,
    marks=Counted(TOKEN, per=PER_SENTENCE),
)
LOWER_CASE_NAMES = SURFACE.add(
    "uncapitalised_word_incidence",
    "Words that always need a capital (`i`, `english`, `lisboa`) and lack it, per 1,000 words. A "
    "sentence's first word is not counted again.",
    INCIDENCE,
    marks=TOKEN,
)
SPACING = SURFACE.add(
    "spacing_error_incidence",
    "Commas, colons, semicolons and sentence-final marks with a space before them, or with none before "
    "the next word, per 1,000 words.",
    INCIDENCE,
    marks=TOKEN,
)
DOUBLED_WORDS = SURFACE.add(
    "doubled_word_incidence",
    "Words written twice in a row (`the the`; not `had had` or names), per 1,000 words.",
    INCIDENCE,
    marks=TOKEN,
)
ARTICLE_FORMS = SURFACE.add(
    "a_an_error_incidence",
    "`A` before a vowel sound and `an` before a consonant sound, per 1,000 words.",
    INCIDENCE,
    marks=TOKEN,
    optional=True,
)

_UNCHECKED = (
    shapes.HAS_DIGIT | shapes.PLACEHOLDER | shapes.ADDRESS | shapes.FOREIGN_SCRIPT | shapes.ABBREVIATION
)
_CAPITALS = shapes.CAPITALISED | shapes.INNER_CAPITAL
_ARTICLE = roles.BEFORE_VOWEL | roles.BEFORE_CONSONANT
_LONGEST_ACRONYM = 4
_CLOSING_MARKS = sum(1 << byte for byte in b",.;:!?")


@helper
def _looks_like_acronym(tokens: Tokens, type_flags: Array, word: int, text: int) -> bool:
    """In a passage in capitals: it has no vowel, or no common word stands within two of it."""
    form, offsets = tokens.word_form[word], tokens.types.offsets
    if not has_vowel(tokens.types.text, wide(offsets[form]), wide(offsets[form + 1])):
        return True
    for near in range(max(word - 2, tokens.text_words[text]), min(word + 3, tokens.text_words[text + 1])):
        if type_flags[tokens.word_form[near]] & (WELL_SPELLED | NEEDS_CAPITAL) == WELL_SPELLED:
            return False
    return True


@helper
def _is_misspelt(
    tokens: Tokens, type_flags: Array, word: int, opens_sentence: bool, text: int, named_in: Array
) -> bool:
    """For a word that the dictionary lacks. `named_in` has the latest text that used each type as a name.

    Where a capital is no sign of a name, the tag decides, unless the text has used the word as one before.
    """
    form, token = tokens.word_form[word], tokens.word_first[word]
    shape = tokens.shape[token]
    is_respelled = token + 1 < len(tokens.shape) and tokens.shape[token + 1] & shapes.CONTINUES_WORD != 0
    is_respelled = is_respelled and tokens.start[token] == tokens.start[token + 1]
    if is_respelled and type_flags[tokens.form[token]] & WELL_SPELLED:
        return False  # The dictionary lacks "dá-lo-ia", whose first token is "daria".
    while token + 1 < len(tokens.shape) and tokens.shape[token + 1] & shapes.CONTINUES_WORD:
        token += 1
        shape |= tokens.shape[token]
    if shape & _UNCHECKED or tokens.types.letters[form] < 2:
        return False
    if not shape & (_CAPITALS | IN_CAPITALS):
        return True
    if shape & IN_CAPITALS:
        is_name = _looks_like_acronym(tokens, type_flags, word, text)
    elif shape & shapes.ALL_CAPITALS:
        is_name = tokens.types.letters[form] <= _LONGEST_ACRONYM
    else:
        is_name = not opens_sentence or shape & shapes.INNER_CAPITAL != 0
    if is_name or tokens.tag[tokens.word_head[word]] == tags.PROPN:
        named_in[form] = text
    return named_in[form] != text


@helper
def _clear_names(tokens: Tokens, text: int, named_in: Array, marks: Array) -> None:
    """A title in capitals comes before the sentences that show one of its words to be a name."""
    for word in span(tokens.text_words, text):
        token = tokens.word_first[word]
        if tokens.shape[token] & IN_CAPITALS and named_in[tokens.word_form[word]] == text:
            marks[token] &= ~(1 << MISSPELLINGS)


@helper
def _is_oddly_spaced(shape: int, following: int) -> bool:
    """Whether a token is in no word, and has a space before it or none after. It is one test, seldom true."""
    spacing = (shape | ~following) & shapes.SPACE_BEFORE
    return (
        spacing
        > (shape & (shapes.HAS_LETTER | shapes.HAS_DIGIT | shapes.CONTINUES_WORD)) * shapes.SPACE_BEFORE
    )


@helper
def _is_badly_spaced(tokens: Tokens, token: int, first: int, end: int) -> bool:
    """For a token in no word, within a text's tokens. Runs of marks, such as `. . .` and `:)`, are let be."""
    form, byte = tokens.form[token], only_byte(tokens, token)
    if not (byte < 64 and _CLOSING_MARKS >> byte & 1) or token == first:
        return False
    before = tokens.shape[token - 1]
    after = tokens.shape[token + 1] if token + 1 < end else shapes.SPACE_BEFORE
    if not after & shapes.SPACE_BEFORE:
        return after & shapes.HAS_LETTER != 0 and (before | after) & shapes.ADDRESS == 0
    in_run = token + 1 < end and tokens.form[token + 1] == form
    follows_word = before & (shapes.HAS_LETTER | shapes.HAS_DIGIT) != 0 and before & shapes.ADDRESS == 0
    return tokens.shape[token] & shapes.SPACE_BEFORE != 0 and follows_word and not in_run


@helper
def _is_symbol(tokens: Tokens, word: int) -> bool:
    """Two letters in lower case are seldom meant as the symbol or acronym that the dictionary has."""
    return (
        tokens.types.letters[tokens.word_form[word]] <= 2 and tokens.tag[tokens.word_first[word]] != tags.PRON
    )


@helper
def _pair_marks(tokens: Tokens, type_flags: Array, role: int, word: int, opens_sentence: bool) -> int:
    """The errors in a word and the next one, which follows it directly."""
    token, following = tokens.word_first[word], tokens.word_form[word + 1]
    next_shape, flags = tokens.shape[token + 1], type_flags[following]
    is_acronym = next_shape & IN_CAPITALS != 0 and flags & NEEDS_CAPITAL != 0
    if is_acronym or next_shape & (_UNCHECKED | shapes.INNER_CAPITAL | shapes.ALL_CAPITALS):
        return 0  # An acronym may be spelled out or spoken.
    if following == tokens.word_form[word]:
        shape = tokens.shape[token]
        is_named = next_shape & shapes.CAPITALISED or (shape & shapes.CAPITALISED and not opens_sentence)
        return 0 if role & roles.DOUBLES or is_named else 1 << DOUBLED_WORDS
    is_article = tokens.tag[token] == tags.DET and (opens_sentence or not tokens.shape[token] & _CAPITALS)
    is_known = flags & WELL_SPELLED != 0 and tokens.types.letters[following] > 1
    is_wrong = role & (roles.BEFORE_CONSONANT if flags & VOWEL_SOUND else roles.BEFORE_VOWEL) != 0
    return (is_article and is_known and is_wrong) << ARTICLE_FORMS


@kernel
def _mark_surface(
    tokens: Tokens, type_flags: Array, type_roles: Array, is_plain: Array, named_in: Array, marks: Array
) -> None:
    """Set a bit of `marks` on each token for each kind of error that shows without a tree."""
    last = len(tokens.word_form) - 1
    for text in range(len(tokens.text_sentences) - 1):
        has_doubts = False
        for sentence in span(tokens.text_sentences, text):
            opening, end = tokens.sentence_words[sentence], tokens.sentence_words[sentence + 1]
            for word in span(tokens.sentence_words, sentence):
                token, form = tokens.word_first[word], tokens.word_form[word]
                if (word > opening) & is_plain[form] & (tokens.word_form[min(word + 1, last)] != form):
                    continue
                flags, role = type_flags[form], type_roles[form]
                mark = 0
                if word == opening or flags & NEEDS_CAPITAL:
                    case = tokens.shape[token] & (_CAPITALS | IN_CAPITALS | _UNCHECKED | shapes.HAS_LETTER)
                    if case == shapes.HAS_LETTER and word == opening:
                        mark = 1 << LOWER_CASE_OPENINGS
                    elif case == shapes.HAS_LETTER and not _is_symbol(tokens, word):
                        mark = 1 << LOWER_CASE_NAMES
                if not flags & WELL_SPELLED or role & roles.MISSPELT:
                    is_misspelt = _is_misspelt(tokens, type_flags, word, word == opening, text, named_in)
                    mark |= is_misspelt << MISSPELLINGS
                    has_doubts |= is_misspelt and tokens.shape[token] & IN_CAPITALS != 0
                is_paired = word + 1 < end and (role & _ARTICLE != 0 or tokens.word_form[word + 1] == form)
                if is_paired and tokens.word_first[word + 1] == token + 1:
                    mark |= _pair_marks(tokens, type_flags, role, word, word == opening)
                marks[token] = mark
        if has_doubts:
            _clear_names(tokens, text, named_in, marks)
        first, end = tokens.text_tokens[text], tokens.text_tokens[text + 1]
        for token in span(tokens.text_tokens, text):
            if _is_oddly_spaced(tokens.shape[token], tokens.shape[min(token + 1, end - 1)]):
                marks[token] |= _is_badly_spaced(tokens, token, first, end) << SPACING


def surface_marks(batch: Batch) -> Array:
    """Ask for them through `batch.shared`."""
    marks = np.zeros(len(batch.tokens.form), np.uint8)
    named_in = np.full(batch.types, -1, np.int32)
    tokens = batch.shared(recased_tokens)
    flags, type_roles = batch.word_data.flags, batch.shared(roles.type_roles)
    # Inside a sentence, these types can be wrong only by being doubled.
    is_plain = (flags & (WELL_SPELLED | NEEDS_CAPITAL) == WELL_SPELLED) & (
        type_roles & (roles.MISSPELT | _ARTICLE) == 0
    )
    _mark_surface(tokens, flags, type_roles, is_plain, named_in, marks)
    return frozen(marks)


@SURFACE.filled_by
def _fill_surface(batch: Batch, out: Array) -> None:
    counts = count_marks(batch.shared(surface_marks), batch.tokens)
    words = sizes(batch.tokens.text_words)
    out[:] = 1000 * counts[:, : out.shape[1]] / words[:, None]
    out[:, MISSPELLINGS] = counts[:, MISSPELLINGS] / words
    out[:, LOWER_CASE_OPENINGS] = counts[:, LOWER_CASE_OPENINGS] / sizes(batch.tokens.text_sentences)


def surface_spans(batch: Batch, kind: int, marked: Array) -> tuple[Array, Array]:
    """The first and last tokens of what must be rewritten, for tokens that have the bit of `kind`."""
    tokens = batch.tokens
    if kind == SPACING:
        first = marked - (tokens.shape[marked] & shapes.SPACE_BEFORE != 0)
        while (inside := tokens.shape[first] & shapes.CONTINUES_WORD != 0).any():
            first = first - inside
        return first, marked
    return marked, word_ends(tokens, marked + (kind == DOUBLED_WORDS))


def surface_suggestions(batch: Batch, marker: Marker, kind: int, first: Array, last: Array) -> Suggestions:
    if not (suggester := open_suggester(batch, marker)):
        return None
    if kind == MISSPELLINGS:
        return suggester.spellings(first, last)
    if kind == SPACING:
        return suggester.spaced(first, last)
    template = {DOUBLED_WORDS: "{1}", ARTICLE_FORMS: "{1:other_article}"}.get(kind, "{1:capital}")
    return suggester.rewritten([template] * len(first), first, last)


@SURFACE.marked_by
def _list_surface(batch: Batch, marker: Marker) -> None:
    for kind in marker.wanted:
        first, last = surface_spans(batch, kind, with_bit(batch.shared(surface_marks), kind))
        marker.add(kind, first, last, surface_suggestions(batch, marker, kind, first, last))
