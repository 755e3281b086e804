"""Readability formulas. Each is arithmetic on the columns of other bundles."""

import numpy as np

from prosa_kernels.indices.cohesion.overlap import PLAIN
from prosa_kernels.indices.declare import TAGS, TREES, WORDS, Batch, Bundle, Quantity
from prosa_kernels.indices.descriptive import LENGTHS, SYLLABLES
from prosa_kernels.indices.frequency import FAMILIAR, FREQUENCY
from prosa_kernels.indices.syntax.trees import SHAPES
from prosa_kernels.jit import Array

_GRADE = Quantity("US school grade", -np.inf)
_ENGLISH_GRADES = "The constants were fitted to English: in other languages it orders texts, but is no grade."

BY_SYLLABLES = Bundle("readability", WORDS, pack=("syllables",), differs=_ENGLISH_GRADES)
FLESCH = BY_SYLLABLES.add(
    "flesch_reading_ease",
    "206.835 − 1.015 × words per sentence − 84.6 × syllables per word; in Portuguese the first term is "
    "248.835. Higher is easier.",
    Quantity("points", -np.inf, 163.22),
    "Coh-Metrix RDFRE; difficulty study, readability",
    education=(11,),
    citation="Flesch 1948; Martins et al. 1996",
    differs="Not clipped to 0-100.",
)
FLESCH_KINCAID = BY_SYLLABLES.add(
    "flesch_kincaid_grade",
    "0.39 × words per sentence + 11.8 × syllables per word − 15.59.",
    _GRADE,
    "Coh-Metrix RDFKGL; difficulty study, readability",
    citation="Kincaid et al. 1975",
)
SMOG = BY_SYLLABLES.add(
    "smog_grade",
    "1.043 × √(30 × words of three or more syllables per sentence) + 3.1291.",
    _GRADE,
    citation="McLaughlin 1969",
    differs=f"Over the whole text, not a sample of 30 sentences. {_ENGLISH_GRADES}",
)
FOG = BY_SYLLABLES.add(
    "gunning_fog",
    "0.4 × (words per sentence + percentage of words with three or more syllables).",
    _GRADE,
    citation="Gunning 1952",
    differs=f"Names, compounds and inflected words count as hard words too. {_ENGLISH_GRADES}",
)


@BY_SYLLABLES.filled_by
def _fill_by_syllables(batch: Batch, out: Array) -> None:
    sentence_length = batch.values(LENGTHS["words_per_sentence"])
    syllables = batch.values(SYLLABLES["syllables_per_word"])
    polysyllables = batch.values(SYLLABLES["polysyllabic_word_ratio"])
    out[:, FLESCH] = batch.pack.settings.flesch_intercept - 1.015 * sentence_length - 84.6 * syllables
    out[:, FLESCH_KINCAID] = 0.39 * sentence_length + 11.8 * syllables - 15.59
    out[:, SMOG] = 1.043 * np.sqrt(30 * polysyllables * sentence_length) + 3.1291
    out[:, FOG] = 0.4 * (sentence_length + 100 * polysyllables)


BY_LETTERS = Bundle("readability", WORDS, differs=_ENGLISH_GRADES)
AUTOMATED = BY_LETTERS.add(
    "automated_readability_index",
    "4.71 × letters per word + 0.5 × words per sentence − 21.43.",
    _GRADE,
    citation="Smith & Senter 1967",
)
COLEMAN_LIAU = BY_LETTERS.add(
    "coleman_liau_index",
    "0.0588 × letters per 100 words − 0.296 × sentences per 100 words − 15.8.",
    _GRADE,
    citation="Coleman & Liau 1975",
)
LIX = BY_LETTERS.add(
    "lix",
    "Words per sentence + percentage of words with seven or more letters.",
    Quantity("points", 1),
    citation="Björnsson 1968",
    differs="",
)
RIX = BY_LETTERS.add(
    "rix",
    "Words with seven or more letters per sentence.",
    Quantity("words"),
    citation="Anderson 1983",
    differs="",
)


@BY_LETTERS.filled_by
def _fill_by_letters(batch: Batch, out: Array) -> None:
    sentence_length = batch.values(LENGTHS["words_per_sentence"])
    letters = batch.values(LENGTHS["letters_per_word"])
    long_words = batch.values(LENGTHS["long_word_ratio"])
    out[:, AUTOMATED] = 4.71 * letters + 0.5 * sentence_length - 21.43
    out[:, COLEMAN_LIAU] = 5.88 * letters - 29.6 / sentence_length - 15.8
    out[:, LIX] = sentence_length + 100 * long_words
    out[:, RIX] = long_words * sentence_length


BY_WORD_LIST = Bundle("readability", TAGS, pack=("words",))
DALE_CHALL = BY_WORD_LIST.add(
    "dale_chall_score",
    "0.1579 × percentage of difficult words + 0.0496 × words per sentence, plus 3.6365 when over 5% are "
    "difficult.",
    Quantity("points"),
    citation="Dale & Chall 1948",
    differs="Uses the list of 1995. Lemmas and tags stand in for the manual's rules on endings and names.",
    optional=True,
)


@BY_WORD_LIST.filled_by
def _fill_by_word_list(batch: Batch, out: Array) -> None:
    difficult = batch.values(FAMILIAR["difficult_word_ratio"])
    sentence_length = batch.values(LENGTHS["words_per_sentence"])
    out[:, DALE_CHALL] = 15.79 * difficult + 0.0496 * sentence_length + 3.6365 * (difficult > 0.05)


#: Puts essays where the formula expects them on CELEX's scale, around 2.4.
_ZIPF_ABOVE_CELEX = 2.7

FOR_LEARNERS = Bundle("readability", TREES, pack=("words",))
SECOND_LANGUAGE = FOR_LEARNERS.add(
    "l2_readability",
    "−45.032 + 52.230 × content_word_overlap_adjacent + 61.306 × structure_similarity_adjacent + 22.205 × "
    f"(content_and_pronoun_frequency − {_ZIPF_ABOVE_CELEX}). Higher is easier for second-language "
    "readers; null for one sentence.",
    Quantity("points", -np.inf),
    "Coh-Metrix RDL2; difficulty study, readability",
    citation="Crossley, Greenfield & McNamara 2008",
    differs="Dependency trees, and wordfreq's frequencies shifted to CELEX's scale. Personal "
    "pronouns count in the frequency, which follows published values more closely. The constants were fitted "
    "to English. It is 1 to 5 points above Coh-Metrix's values.",
)


@FOR_LEARNERS.filled_by
def _fill_for_learners(batch: Batch, out: Array) -> None:
    overlap = batch.values(PLAIN["content_word_overlap_adjacent"])
    structure = batch.values(SHAPES["structure_similarity_adjacent"])
    frequency = batch.values(FREQUENCY["content_and_pronoun_frequency"]) - _ZIPF_ABOVE_CELEX
    out[:, SECOND_LANGUAGE] = -45.032 + 52.230 * overlap + 61.306 * structure + 22.205 * frequency
