"""The form of a hand-calculated case. Each module of this folder that has `CASES` lists some."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Case:
    """The values that one text must give; None is null.

    `text` is raw text, for indices that need no tags, or CoNLL-U, so that no value rests on the annotator's
    guesses; so is `source`. `word_data` replaces the pack's figures, as in {"frequency": {"cat": 4.5}}: in a
    column that it names, all other words are unknown.
    """

    text: str
    expect: dict
    lang: str = "en"
    source: str | None = None
    word_data: dict = field(default_factory=dict)


def tagged(*sentences):
    """CoNLL-U from sentences of `form/TAG` or `form/lemma/TAG`, with every token hung on the first."""
    lines = []
    for sentence in sentences:
        for number, token in enumerate(sentence.split(), 1):
            form, *lemma, tag = token.split("/")
            arc = "0\troot" if number == 1 else "1\tdep"
            lines.append(f"{number}\t{form}\t{lemma[0] if lemma else form.lower()}\t{tag}\t_\t_\t{arc}\t_\t_")
        lines.append("")
    return "\n".join(lines) + "\n"
