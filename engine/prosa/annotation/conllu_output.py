"""Writing CoNLL-U. Python settles each distinct case once, and a kernel sets the lines."""

import functools
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from prosa.annotation.parses import Spelled
from prosa.annotation.rows import continues_word, is_wordy
from prosa_kernels.conllu import FIXED, Fields, set_lines
from prosa_kernels.jit import Array
from prosa_kernels.spans import Column, per_kind

_CUT = re.compile(r"[-‐\xad]\s*[\r\n\f]\s*")  # A word that is hyphenated at the end of a line.
_SPACE = re.compile(r"\s")
_NOT_IN_A_NAME = re.compile(r"[\s/]")
_compose = functools.partial(unicodedata.normalize, "NFC")


class Documents(NamedTuple):
    """The CoNLL-U of a batch, before its sentence ids are made unique in the file."""

    content: Array  # uint8
    #: For each document: what its sentence ids begin with, and where it ends.
    names: list[str]
    ends: list[int]
    #: The ids of the texts without sentences, which the format cannot hold.
    left_out: list[str]
    characters: int

    def parts(self, taken: dict[str, int]) -> Iterator[bytes | memoryview]:
        """The bytes to write. `taken` has the names in the file so far, and gains these."""
        written = start = 0
        for wanted, end in zip(self.names, self.ends, strict=True):
            name = wanted
            while name in taken:
                taken[wanted] += 1
                name = f"{wanted}.{taken[wanted]}"
            taken[name] = 1
            if name != wanted:
                old, new = (f"\n# sent_id = {each}-".encode() for each in (wanted, name))
                yield self.content[written:start].data
                yield self.content[start:end].tobytes().replace(old, new)
                written = end
            start = end
        yield self.content[written:].data


def set_documents(spelled: Spelled, ids: Sequence[str]) -> Documents:
    titles = [_one_line(each) for each in ids]
    names = [_NOT_IN_A_NAME.sub("_", _compose(title)) for title in titles]
    headings = [f"# newdoc id = {title}" if title else "# newdoc" for title in titles]
    sentences = np.diff(spelled.paragraph_sentences[spelled.text_paragraphs])
    largest = max(sentences.max(initial=0), np.diff(spelled.sentence_tokens).max(initial=0))
    pool = [*FIXED, *map(str, range(largest + 1))]

    def pooled(strings: list[str], numbers: Array) -> Array:
        pool.extend(strings)
        return numbers + np.int32(len(pool) - len(strings))

    forms, lemmas = _forms(spelled), spelled.lemma
    last, touches = _written_words(spelled)
    form = pooled(*forms)
    surface, contracted = form.copy(), np.flatnonzero(last > np.arange(len(last)))
    surface[contracted] = pooled(*_surfaces(spelled, contracted, last))
    fields = Fields(
        spelled.text_paragraphs,
        spelled.paragraph_sentences,
        spelled.sentence_tokens,
        heading=pooled(headings, np.arange(len(ids))),
        name=pooled(names, np.arange(len(ids))),
        form=form,
        lemma=pooled(
            [each if each.isalpha() else _one_line(each) or "_" for each in lemmas.strings], lemmas.ids
        ),
        tag=pooled([f"{each}\t_" for each in spelled.tag.strings], spelled.tag.ids),
        features=pooled(*spelled.features),
        head=spelled.head,
        relation=pooled([f"{each}\t_" for each in spelled.relation.strings], spelled.relation.ids),
        last=last,
        surface=surface,
        touches=touches,
    )
    content, ends = set_lines(_compose("\n".join([*pool, ""])).encode(), fields)
    held = sentences > 0
    return Documents(
        content,
        list(itertools.compress(names, held)),
        ends[held].tolist(),
        list(itertools.compress(ids, ~held)),
        int(spelled.text.starts[-1]) - len(ids),
    )


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _forms(spelled: Spelled) -> Column:
    """Each on one line. A word that was cut keeps its hyphen only if its lemma has one."""
    given, lemmas = spelled.form, spelled.lemma
    spaced = [at for at, form in enumerate(given.strings) if not form.isalpha() and _SPACE.search(form)]
    forms = Column(given.strings.copy(), given.ids.copy())
    for at in spaced:
        forms.strings[at] = ""
    forms.replace(
        np.flatnonzero(np.isin(given.ids, spaced, kind="table")) if spaced else np.arange(0),
        lambda token: _one_line(_CUT.sub("-" if "-" in lemmas.at(token) else "", given.at(token))),
        given.ids,
        lemmas.ids,
    )
    return forms


def _meeting(left: str, gap: str, right: str) -> tuple[bool, bool]:
    """Whether two tokens share a range line, as those of "do", "disse-me" and "didn't" do, and whether no
    space is written between them. Characters that are in no token are left out.
    """
    is_contracted = gap.rstrip() == "-" if gap else continues_word(left, right)
    is_parted = gap and (_SPACE.search(gap) or (left[-1] + right[0]).isalnum())
    return is_contracted, not (is_parted or unicodedata.combining(right[0]))


def _written_words(spelled: Spelled) -> tuple[Array, Array]:
    """For each token that opens a written word: that word's last token, and whether the next touches it."""
    start, end, forms = spelled.start, spelled.end, spelled.form
    is_spaced = spelled.text.first_bytes(end) == ord(" ")
    is_close = ~is_spaced | (end >= np.roll(start, -1))
    is_close[spelled.sentence_tokens[spelled.paragraph_sentences[1:]] - 1] = False
    close = np.flatnonzero(is_close)
    gaps = spelled.text.cut(end[close], np.maximum(start[close + 1], end[close]))
    left, right = (Column(forms.strings, forms.ids[close + step]) for step in (0, 1))
    answers, which = per_kind(
        lambda at: _meeting(left.at(at), gaps.at(at), right.at(at)),
        np.arange(len(close)),
        _edges(left, -1),
        gaps.ids,
        _edges(right, 0),
    )
    joins, touches = meetings = np.zeros((2, len(start)), bool)
    meetings[:, close] = np.array(answers, bool).reshape(-1, 2)[which].T
    joins[spelled.sentence_tokens[1:] - 1] = False
    lasts, last = np.flatnonzero(~joins), np.arange(len(start))
    last[np.append(0, lasts + 1)[:-1]] = lasts
    return last, (touches & ~is_spaced)[last]


def _edges(forms: Column, side: int) -> Array:
    """A number for all that `_meeting` reads of each form: one of its ends, and whether it is a word."""
    met = np.flatnonzero(np.bincount(forms.ids))
    edges = np.zeros(len(forms.strings), np.int32)
    edges[met] = [
        2 * ord(form[side]) + is_wordy(form) for form in map(forms.strings.__getitem__, met.tolist())
    ]
    return edges[forms.ids]


def _surfaces(spelled: Spelled, firsts: Array, last: Array) -> Column:
    """The written words of range lines, in which the format allows no space."""
    start, forms = spelled.start, spelled.form
    written = spelled.text.cut(start[firsts], spelled.end[last[firsts]])
    joined = ["".join(each.split()) for each in written.strings]
    surfaces = Column(joined, written.ids.copy())

    def mended(at: int) -> str:
        tokens = range(firsts[at], last[firsts[at]] + 1)
        is_one = start[tokens[0]] == start[tokens[-1]] or any(_CUT.search(forms.at(each)) for each in tokens)
        return "".join(_CUT.sub("", written.at(at)).split()) if is_one else joined[written.ids[at]]

    is_cut = np.array([bool(_CUT.search(each)) for each in written.strings], bool)
    surfaces.replace(np.flatnonzero(is_cut[written.ids]), mended, np.arange(len(firsts)))
    return surfaces
