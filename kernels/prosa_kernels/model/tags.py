"""Universal Dependencies part-of-speech tags."""

from prosa_kernels.jit import helper

NAMES = (
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
)  # fmt: skip
ADJ, ADP, ADV, AUX, CCONJ, DET, INTJ, NOUN, NUM, PART, PRON, PROPN, PUNCT, SCONJ, SYM, VERB, X = range(17)

_CONTENT = 1 << NOUN | 1 << PROPN | 1 << VERB | 1 << ADJ | 1 << ADV


@helper
def is_content(tag: int) -> bool:
    return _CONTENT >> tag & 1 == 1
