"""Learner-style noise for annotated sentences: typos, lower case and missing punctuation."""

import random
import unicodedata

from prosa.annotation.rows import Parse, Row, Sentence

TYPO_RATE = 0.08  # of words with four letters or more
LOWER_CASE_RATE = 0.5  # of sentences
DROPPED_PUNCTUATION_RATE = 0.5  # of marks


def add_noise(parse: Parse, rng: random.Random, share: float = 1.0) -> Parse:
    """Damage `share` of the sentences. Lemmas, tags and trees stay true to what the writer meant."""
    text, paragraphs = "", []
    for paragraph in parse.paragraphs:
        paragraphs.append([])
        for sentence in paragraph:
            rows = _damage(sentence, rng) if rng.random() < share else sentence
            written, rows = _write(rows, len(text))
            text += written + " "
            paragraphs[-1].append(rows)
        text += "\n\n"
    return Parse(parse.id, text, paragraphs)


def misspell(word: str, rng: random.Random) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    if plain != word and rng.random() < 0.7:
        return plain
    at = rng.randrange(1, len(word) - 1)
    before, letter, after = word[:at], word[at], word[at + 1 :]
    other = rng.choice("aeiou" if letter in "aeiou" else "cslmnrtz")
    return before + rng.choice((after, letter * 2 + after, after[0] + letter + after[1:], other + after))


def _damage(sentence: Sentence, rng: random.Random) -> Sentence:
    heads = {row.head for row in sentence}
    lower = rng.random() < LOWER_CASE_RATE
    kept = [
        number
        for number, row in enumerate(sentence, 1)
        if row.form not in ",.;:!?"
        or number in heads
        or not row.head
        or rng.random() >= DROPPED_PUNCTUATION_RATE
    ]
    renumbered = {old: new for new, old in enumerate([0, *kept])}
    rows = []
    for number in kept:
        row = sentence[number - 1]
        form = row.form.lower() if lower else row.form
        if len(form) >= 4 and form.isalpha() and rng.random() < TYPO_RATE:
            form = misspell(form, rng)
        rows.append(row._replace(form=form, head=renumbered[row.head]))
    return rows


def _write(sentence: Sentence, offset: int) -> tuple[str, list[Row]]:
    """The forms with their old spacing, and rows whose spans point into that."""
    text, rows = "", []
    for previous, row in zip([None, *sentence], sentence, strict=False):
        text += " " if previous and row.start > previous.end else ""
        rows.append(row._replace(start=offset + len(text), end=offset + len(text) + len(row.form)))
        text += row.form
    return text, rows
