"""What the detector proposes in place of a word that it has marked."""

import functools
from collections.abc import Sequence

import numpy as np

from prosa_kernels.indices.declare import Batch, Pack
from prosa_kernels.indices.detector.verdicts import APPEND, DELETE, PREPEND, Verdicts, load_edits
from prosa_kernels.model import tags
from prosa_kernels.model.word_data import NEEDS_CAPITAL

_LEAST_LEAD = 1.0  # Nothing is suggested unless the best edit leads the next by these log-odds.


@functools.cache
def _corrections(pack: Pack) -> dict[str, str]:
    """From an edit's number, a space and a wrong word, to the right one."""
    lines = pack.array("detector/corrections").tobytes().decode().splitlines()
    return dict(line.split("\t") for line in lines)


def _in_case_of(written: str, word: str) -> str:
    if len(written) > 1 and written.isupper():
        return word.upper()
    return word[0].upper() + word[1:] if written[0].isupper() else word


def _prepended(word: str, written: str, opens_sentence: bool, is_name: bool) -> str:
    if not written[0].isalnum():
        return f" {word}{written}"
    if len(written) > 1 and written.isupper() and not is_name:
        return f"{word.upper()} {written}"
    if opens_sentence and written[0].isupper():
        return f"{word.capitalize()} {written if is_name else written[0].lower() + written[1:]}"
    return f"{word} {written}"


def suggest(batch: Batch, found: Verdicts, as_written: Sequence[str]) -> list[str | None]:
    """For each verdict: what replaces its word, "" if the word should go, or None."""
    tokens, edits, corrections = batch.tokens, load_edits(batch.pack), _corrections(batch.pack)
    clear = np.flatnonzero(found.lead >= _LEAST_LEAD)
    token, numbers, types = found.token[clear].astype(np.int32), found.edit[clear], tokens.types
    word = tokens.word_first.searchsorted(token, "right") - 1
    opens = (
        tokens.word_first[tokens.sentence_words[tokens.sentence_tokens.searchsorted(token, "right") - 1]]
        == token
    )
    is_name = (batch.word_data.flags[tokens.form[token]] & NEEDS_CAPITAL != 0) | (
        tokens.tag[token] == tags.PROPN
    )
    spans = types.offsets[tokens.word_form[word]], types.offsets[tokens.word_form[word] + 1]
    actions, words, text = edits["action"].tolist(), edits["word"].tolist(), types.text.data

    def suggestion(written: str, edit: int, opens: bool, is_name: bool, start: int, end: int) -> str | None:
        if actions[edit] == DELETE:
            return ""
        if actions[edit] == APPEND:
            return written + words[edit]
        if actions[edit] == PREPEND:
            return _prepended(words[edit], written, opens, is_name)
        right = corrections.get(f"{edit} {str(text[start:end], 'utf-8')}")
        return right and _in_case_of(written, right)

    suggestions: list[str | None] = [None] * len(as_written)
    for at, *facts in zip(
        *(column.tolist() for column in (clear, numbers, opens, is_name, *spans)), strict=True
    ):
        suggestions[at] = suggestion(as_written[at], *facts)
    return suggestions
