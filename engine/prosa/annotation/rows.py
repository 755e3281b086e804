"""`Tokens` from annotation that was made elsewhere: one `Row` per token."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from prosa.annotation.draft import Draft, alphabet, concatenate
from prosa.errors import InputError
from prosa_kernels.annotate.characters import scratch_characters
from prosa_kernels.annotate.interning import Interner
from prosa_kernels.annotate.layout import Layout
from prosa_kernels.annotate.pieces import COLUMNS, FORM, SHAPE, intern_whole
from prosa_kernels.annotate.sentences import Segments
from prosa_kernels.jit import Array
from prosa_kernels.model import morphology, relations, shapes, tags
from prosa_kernels.model.tokens import Tokens

_TAGS = {name: code for code, name in enumerate(tags.NAMES)}
_RELATIONS = {name: code for code, name in enumerate(relations.NAMES)}
_ADDRESS = re.compile(r"://|^www\.|\w@\w.*\.\w")
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no space between words.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_LINE_BREAK = re.compile(r"\r*\n|[\r\v\f\x85\u2028]")


class Row(NamedTuple):
    form: str
    lemma: str
    tag: str  # a UD tag
    features: str  # as in CoNLL-U: "Number=Sing|Person=3"
    head: int  # from 1 within the sentence; 0 for the root
    relation: str  # a UD relation; a subtype that Prosa does not keep counts as its base
    start: int  # into Parse.text; the tokens of a contraction may all have the same span
    end: int


Sentence = list[Row]


class Parse(NamedTuple):
    """An annotated text, as rows grouped into sentences and paragraphs."""

    id: str
    text: str
    paragraphs: list[list[Sentence]]

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for paragraph in self.paragraphs for sentence in paragraph]


def encode_features(features: str) -> int:
    return sum({morphology.FEATURES.get(feature, 0) for feature in features.split("|")})


def encode_relation(relation: str) -> int:
    return _RELATIONS.get(relation, _RELATIONS.get(relation.partition(":")[0], relations.DEP))


def build_tokens(parses: Sequence[Parse]) -> Tokens:
    """One text per parse. A sentence without words joins its neighbour, as `Tokens` requires."""
    parses = [_join_wordless(parse) for parse in parses]
    draft = draft_from_rows(parses)
    rows = [row for parse in parses for sentence in parse.sentences for row in sentence]
    draft.lemma = _intern(draft.types, [row.form if row.lemma in ("", "_") else row.lemma for row in rows])[0]
    draft.tag[:] = [_TAGS.get(row.tag, tags.X) for row in rows]
    draft.morphology[:] = [encode_features(row.features) for row in rows]
    draft.relation[:] = [encode_relation(row.relation) for row in rows]
    sentences = ((parse.id, sentence) for parse in parses for sentence in parse.sentences)
    for first, (name, sentence) in zip(draft.segments.sentence_tokens.tolist(), sentences, strict=False):
        heads = _rooted_heads(name, sentence)
        draft.head[first : first + len(heads)] = first + np.array(heads)
    is_root = draft.head == np.arange(len(rows))
    draft.relation[(draft.relation == relations.ROOT) & ~is_root] = relations.PARATAXIS
    draft.relation[is_root] = relations.ROOT
    return draft.finish()


def draft_from_rows(parses: Sequence[Parse]) -> Draft:
    """The parses' tokens and sentences exactly as given, without their annotation."""
    rows: list[Row] = []
    spacing: list[int] = []
    words: list[str] = []
    word_first: list[int] = []
    offsets: dict[str, list[int]] = {name: [0] for name in (*Segments._fields, "text_tokens", "text_words")}
    for parse in parses:
        previous_end = None
        for paragraph in parse.paragraphs:
            for sentence in paragraph:
                bits = []
                for row in sentence:
                    bits.append(_spacing(parse.text, previous_end, row.start))
                    previous_end = row.end
                for first, last in _words(sentence):
                    word_first.append(len(rows) + first)
                    words.append(_whole_word(parse.text, sentence[first : last + 1]))
                    for later in range(first + 1, last + 1):
                        bits[later] |= shapes.CONTINUES_WORD
                rows += sentence
                spacing += bits
                offsets["sentence_tokens"].append(len(rows))
                offsets["sentence_words"].append(len(words))
            offsets["paragraph_sentences"].append(len(offsets["sentence_tokens"]) - 1)
        offsets["text_paragraphs"].append(len(offsets["paragraph_sentences"]) - 1)
        offsets["text_sentences"].append(len(offsets["sentence_tokens"]) - 1)
        offsets["text_tokens"].append(len(rows))
        offsets["text_words"].append(len(words))
    types = Interner(1024, 8192)
    form, shape = _intern(types, [row.form for row in rows])
    arrays = {name: np.array(values, np.int32) for name, values in offsets.items()}
    layout = Layout(
        form=form,
        shape=(shape | np.array(spacing, np.int32)).astype(np.uint16),
        start=np.array([row.start for row in rows], np.int32),
        end=np.array([row.end for row in rows], np.int32),
        word_form=_intern(types, words)[0],
        word_first=np.array(word_first, np.int32),
        text_tokens=arrays.pop("text_tokens"),
        text_words=arrays.pop("text_words"),
    )
    return Draft(types, layout, Segments(**arrays))


def _whole_word(text: str, rows: Sentence) -> str:
    written = text[rows[0].start : rows[-1].end]
    is_cut = len(written.split()) > 1  # "govern-" and "ment" on two lines
    return "".join(row.form for row in rows) if is_cut else written


def _intern(types: Interner, strings: Sequence[str]) -> tuple[Array, Array]:
    """The type id and shape of each string."""
    distinct: dict[str, int] = {}
    rows = np.array([distinct.setdefault(string, len(distinct)) for string in strings], np.int64)
    text, offsets = concatenate([string.encode() for string in distinct])
    table = np.empty((len(distinct), COLUMNS), np.int32)
    scratch = scratch_characters(int(np.diff(offsets).max(initial=0)))
    types.run(lambda interned: intern_whole(alphabet(), text, offsets, scratch, interned, table))
    table[[bool(_ADDRESS.search(string[:256])) for string in distinct], SHAPE] |= shapes.ADDRESS
    return table[rows, FORM], table[rows, SHAPE]


def _spacing(text: str, previous_end: int | None, start: int) -> int:
    if previous_end is None:
        return shapes.SPACE_BEFORE
    gap = text[previous_end:start]
    if gap == " " or not any(map(str.isspace, gap)):
        return shapes.SPACE_BEFORE * (gap == " ")
    breaks = len(_LINE_BREAK.findall(gap))
    return shapes.SPACE_BEFORE | shapes.LINE_BEFORE * (breaks > 0) | shapes.BLANK_LINE_BEFORE * (breaks > 1)


def is_wordy(form: str) -> bool:
    return form.isalnum() or any(map(str.isalnum, form))


def _is_wordy(row: Row) -> bool:
    return is_wordy(row.form)


def continues_word(left: str, right: str) -> bool:
    """Whether two forms with nothing between them are parts of one word."""
    if not (is_wordy(left) and is_wordy(right)) or _UNSPACED_SCRIPT.search(left[-1] + right[0]):
        return False
    return not left.endswith((".", "$")) or right[0] in "'’"


def _words(sentence: Sentence) -> Iterator[tuple[int, int]]:
    """The first and last token of each word: tokens that touch, or that a hyphen joins."""
    first = 0
    while first < len(sentence):
        last = first
        if _is_wordy(sentence[first]):
            while step := _continuation(sentence[last : last + 3]):
                last += step
            yield first, last
        first = last + 1


def _continuation(rows: Sentence) -> int:
    """How many of the following rows carry on the word of the first."""
    if len(rows) < 2 or rows[1].start > rows[0].end:
        return 0
    if _is_wordy(rows[1]):
        return int(continues_word(rows[0].form, rows[1].form))
    is_joined = rows[1].form in ("-", "‐", "‑") and len(rows) == 3 and rows[2].start == rows[1].end
    return 2 * (is_joined and _is_wordy(rows[2]))


def _join_wordless(parse: Parse) -> Parse:
    paragraphs: list[list[Sentence]] = []
    leading: list[Sentence] = []
    groups: list[list[Sentence]] = []
    for paragraph in parse.paragraphs:
        count = len(groups)
        for sentence in paragraph:
            if any(map(_is_wordy, sentence)):
                groups.append([*leading, sentence])
                leading = []
            else:
                (groups[-1] if groups else leading).append(sentence)
        if len(groups) > count:
            paragraphs.append([[] for _ in groups[count:]])
    for joined, group in zip(itertools.chain.from_iterable(paragraphs), groups, strict=True):
        joined += group[0] if len(group) == 1 else _join(group)
    return parse._replace(paragraphs=paragraphs)


def _join(sentences: list[Sentence]) -> Iterable[Row]:
    """One sentence from one that has words and others that are its punctuation."""
    starts = [0, *itertools.accumulate(map(len, sentences))]
    main = next(index for index, sentence in enumerate(sentences) if any(map(_is_wordy, sentence)))
    root = starts[main] + next((at for at, row in enumerate(sentences[main], 1) if row.head == 0), 1)
    for index, sentence in enumerate(sentences):
        for row in sentence:
            if index == main:
                yield row._replace(head=row.head and row.head + starts[main])
            else:
                yield row._replace(head=root, relation="punct")


def _rooted_heads(name: str, sentence: Sentence) -> list[int]:
    """Heads from 0, with further roots hung on the first. Kernels walk these trees, so cycles are refused."""
    root = next((at for at, row in enumerate(sentence) if row.head == 0), len(sentence))
    heads = [row.head - 1 if row.head else root for row in sentence]
    reaches_root = {root} if root < len(sentence) else set()
    for start in range(len(heads)):
        path: set[int] = set()
        token = start
        while token not in reaches_root:
            if token in path or not 0 <= token < len(heads):
                words = " ".join(row.form for row in sentence[:6])
                raise InputError(f"{name}: the heads of the sentence '{words}' do not form a tree")
            path.add(token)
            token = heads[token]
        reaches_root |= path
    return heads
