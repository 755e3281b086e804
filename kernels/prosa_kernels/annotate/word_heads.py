"""The tag and lemma of a whole word, from those of its tokens."""

from typing import NamedTuple

from prosa_kernels.annotate.characters import HYPHEN
from prosa_kernels.annotate.interning import Strings, intern
from prosa_kernels.jit import Array, helper, kernel, wide
from prosa_kernels.model import shapes, tags


class Tagged(NamedTuple):
    """The like-named fields of `Tokens`."""

    form: Array
    lemma: Array
    shape: Array
    tag: Array
    word_first: Array


@helper
def append_type(types: Strings, string: int, scratch: Array, length: int) -> int:
    for at in range(types.offsets[string], types.offsets[string + 1]):
        scratch[length] = types.text[at]
        length += 1
    return length


@helper
def _is_hyphen(types: Strings, string: int) -> bool:
    return (
        types.offsets[string + 1] - types.offsets[string] == 1 and types.text[types.offsets[string]] == HYPHEN
    )


@kernel
def find_word_heads(tokens: Tagged, types: Strings, scratch: Array, heads: Array, lemmas: Array) -> None:
    """The lemma of a compound keeps its parts, and only a final noun is reduced; clitics are left out.

    `scratch` must hold any word and a lemma.
    """
    for word in range(len(heads)):
        first = head = compound_end = tokens.word_first[word]
        token = first + 1
        while token < len(tokens.form) and tokens.shape[token] & shapes.CONTINUES_WORD:
            if tags.is_content(tokens.tag[token]):
                head = token
            if _is_hyphen(types, tokens.form[token - 1]):
                compound_end = token
            token += 1
        heads[word] = head
        if compound_end == first:
            lemmas[word] = tokens.lemma[head]
            continue
        length = wide(0)
        for token in range(first, compound_end):
            length = append_type(types, tokens.form[token], scratch, length)
        last = (
            tokens.form[compound_end] if tokens.tag[compound_end] != tags.NOUN else tokens.lemma[compound_end]
        )
        lemmas[word] = intern(types, scratch, append_type(types, last, scratch, length))
