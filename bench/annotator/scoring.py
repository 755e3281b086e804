"""F1 of one annotation of some texts against another, in the manner of the CoNLL 2018 shared task."""

import bisect
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from prosa.annotation.plain import plain_form
from prosa.annotation.rows import Parse, encode_features

_PASSIVE = ("nsubj:pass", "csubj:pass", "aux:pass", "obl:agent")
_RELATIVE = ("acl:relcl", "advcl:relcl")


def f1_scores(gold: Sequence[Parse], guessed: Sequence[Parse]) -> dict[str, float]:
    """Percentages by measure. Where the tokens are the same, F1 is plain accuracy."""
    right, guesses = set(_claims(gold)), set(_claims(guessed))
    totals = Counter(claim[0] for claims in (right, guesses) for claim in claims)
    shared = Counter(claim[0] for claim in right & guesses)
    return {measure: 200 * shared[measure] / total for measure, total in totals.items()}


def _claims(parses: Sequence[Parse]) -> Iterator[tuple[str, Hashable, Hashable]]:
    """What an annotation asserts, as (measure, token, value).

    A token is named by its form and by the stretch between spaces that it is in, not by its span, so that
    it does not matter what spans the parts of a contraction are given.
    """
    for number, parse in enumerate(parses):
        stretches = [match.start() for match in re.finditer(r"\S+", parse.text)]
        repeats: Counter[tuple[int, int, str]] = Counter()
        for sentence in parse.sentences:
            yield "Sentences", number, (sentence[0].start, sentence[-1].end)
            names: list[Hashable] = ["root"]
            for row in sentence:
                name = number, bisect.bisect(stretches, row.start), plain_form(row.form).lower()
                repeats[name] += 1
                names.append((name, repeats[name]))
            for token, row in zip(names[1:], sentence, strict=True):
                head = names[row.head]
                yield "Tokens", token, None
                yield "UPOS", token, row.tag
                yield "Features", token, encode_features(row.features)
                yield "Lemma", token, plain_form(row.lemma).lower()
                yield "UAS", token, head
                yield "LAS", token, (head, row.relation.partition(":")[0])
                if row.relation in _PASSIVE + _RELATIVE:
                    yield "Passive" if row.relation in _PASSIVE else "Relative", token, (head, row.relation)
