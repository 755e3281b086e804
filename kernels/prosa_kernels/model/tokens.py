"""`Tokens`: an annotated batch of texts as flat, read-only arrays."""

from typing import NamedTuple

from prosa_kernels.jit import Array


class Types(NamedTuple):
    """The distinct strings of a batch: forms and lemmas, normalised and in lower case.

    A type id is an index into these arrays and means nothing outside its batch, so no value may depend on
    the order of ids. `hash` (see `prosa_kernels.hashing`) names the same string everywhere.
    """

    hash: Array  # uint64
    letters: Array  # int32: letters and digits
    offsets: Array  # int32: type t is text[offsets[t] : offsets[t + 1]]
    text: Array  # uint8, UTF-8


class Tokens(NamedTuple):
    """Universal Dependencies tokens, grouped into words, sentences, paragraphs and texts.

    A word is what a reader would count: `didn't`, `well-known` and `disse-me` are one word of several
    tokens, and punctuation is in no word. Every sentence holds at least one word, so a text without words
    has no tokens, sentences or paragraphs. Arrays of a stage that was skipped hold defaults: the form as
    lemma, tag X, no features, and each token its own head with relation `dep`.
    """

    # One entry per token.
    form: Array  # int32 type id
    lemma: Array  # int32 type id
    shape: Array  # uint16, bits of `shapes`
    tag: Array  # uint8, from `tags`
    morphology: Array  # uint32, bits of `morphology`
    head: Array  # int32 position in the batch; a sentence's one root is its own head
    relation: Array  # uint8, from `relations`
    start: Array  # int32: the token is original_text[start:end], in code points. The tokens of a
    end: Array  # contraction that does not spell them ("do" = "de" + "o") all span the whole word.

    # One entry per word.
    word_form: Array  # int32 type id of the whole word
    word_lemma: Array  # int32 type id: "do" for "didn't", "step-child" for "step-children"
    word_first: Array  # int32: its first token; the others follow, marked CONTINUES_WORD
    word_head: Array  # int32: the token whose tag is the word's: its last content token, else its first

    # Offsets (int32), one more entry than there are sentences, paragraphs or texts.
    sentence_tokens: Array  # sentence s has tokens sentence_tokens[s] : sentence_tokens[s + 1]
    sentence_words: Array
    paragraph_sentences: Array
    text_paragraphs: Array
    text_sentences: Array
    text_words: Array
    text_tokens: Array

    types: Types
