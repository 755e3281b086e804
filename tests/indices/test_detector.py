"""The learned detector: its arithmetic, what it looks at, and what it marks."""

import functools
import re
import shutil

import numpy as np
import polars as pl
import pytest

import prosa
from prosa.annotation import open_annotator
from prosa.annotation.conllu import read_conllu
from prosa.annotation.rows import build_tokens
from prosa.extraction import ExtractionSpec, Extractor
from prosa.language.pack import load_pack
from prosa.language.word_data import word_data
from prosa_kernels.annotate import vectors
from prosa_kernels.hashing import HashTable, build_table, hash_strings
from prosa_kernels.indices.detector import verdicts
from prosa_kernels.indices.detector.features import PLACES, TRAITS
from prosa_kernels.indices.detector.network import (
    NO_EDIT,
    SCORE_UNIT,
    Doubts,
    find_doubts,
    load_network,
    view_of,
)
from prosa_kernels.indices.detector.suggestions import suggest
from recipes.errors.inputs import list_inputs
from tests.annotation.layers import hidden_layer
from tests.indices.hand.trees import conllu

ERROR = re.compile(r"\[(\w+):(.*?)>(.*?)\]")
# A language model wrote these sentences. Each error is [kind:as written>as it should be].
SENTENCES = {
    "en": """
        She wants to become [article:doctor>a doctor] when she grows up.
        It was [article:best>the best] day of my life.
        We arrived [preposition:to>at] the station before noon.
        I was born [preposition:on>in] 2004.
        I like to listen [preposition:music>to music] in the evening.
        The students in my class [agreement:is>are] very friendly.
        My brother, who lives in Paris, [agreement:have>has] two children.
        People who [agreement:works>work] at night sleep badly.
        I have [verb_form:see>seen] this film twice.
        They decided to [verb_form:stayed>stay] at home.
        He left without [verb_form:say>saying] a word.
        We want [verb_form:learn>to learn] another language.
        It is one of the biggest [noun_form:problem>problems] in the world.
        There are several [noun_form:reason>reasons] for this.
        Parents should help [confused_word:there>their] children with homework.
        I don't [confused_word:now>know] what to say.
        She sings very [confused_word:beautiful>beautifully] in the choir.
        I stayed at home because [wording:was>it was] raining.
        """,
    "pt": """
        A [accent:pratica>prática] de esportes faz bem.
        O governo [accent:esta>está] preocupado com a seca.
        Isso [accent:e>é] muito importante para todos.
        O nosso [accent:pais>país] precisa de escolas.
        Todos têm direito [crase:a>à] educação.
        Ele começou [crase:à>a] trabalhar cedo.
        As pessoas que moram na cidade [agreement:precisa>precisam] de transporte.
        Os alunos da escola [agreement:tem>têm] pouco tempo.
        Foram criadas leis mais [agreement:rigorosa>rigorosas] no ano passado.
        A decisão foi [agreement:tomado>tomada] pelo juiz.
        O governo deve [verb_form:cria>criar] novas leis.
        Ele estudou muito, [confused_word:mais>mas] não passou.
        A falta de escolas no interior[punctuation:,>] prejudica as crianças.
        Além [punctuation:disso>disso,] a cidade cresceu muito.
        """,
}


def lines(lang):
    return [line.strip() for line in SENTENCES[lang].strip().splitlines()]


def written(lang, group=2):
    return [ERROR.sub(rf"\{group}", line).replace("  ", " ") for line in lines(lang)]


def unblocked(blocks):
    """The matrix (outputs, inputs) that is stored in blocks."""
    return blocks.transpose(0, 2, 1, 3).reshape(len(blocks) * vectors.LANES, -1).astype(np.int64)


@pytest.mark.parametrize("lang", SENTENCES)
def test_the_kernel_agrees_with_numpy(lang):
    pack = load_pack(lang)
    network, weights = load_network(pack), load_network(pack).weights
    tokens = open_annotator("builtin", lang).annotate(pl.Series([*written(lang), "", "Oh,", "a " * 700]))
    flags = word_data(pack, tokens.types).flags
    view = view_of(tokens, flags, HashTable(weights.keys, weights.entries))
    judged, words, features = list_inputs(tokens, view, np.ones(len(tokens.form), bool))

    shift = vectors.PROJECTION_SHIFT
    rows = (weights.classes @ unblocked(weights.projection).T + (1 << shift - 1) >> shift).clip(-127, 127)
    hidden = hidden_layer(rows.reshape(-1, vectors.WIDTH)[words.T], weights.feature_rows[features.T])
    scores = (hidden @ weights.error_weights[0] + weights.error_bias) / SCORE_UNIT
    edits = (hidden @ unblocked(weights.edit_weights).T + weights.edit_biases.ravel()) / SCORE_UNIT

    found, is_doubted = find_doubts(network, tokens, flags), scores > -2
    has_edit = found.edit != NO_EDIT
    edits = edits[is_doubted][has_edit]
    assert found.token.tolist() == judged[is_doubted].tolist()
    assert found.score.tolist() == scores[is_doubted].tolist()
    assert has_edit.sum() >= 10
    assert found.edit[has_edit].tolist() == edits.argmax(axis=1).tolist()
    assert found.lead[has_edit].tolist() == np.diff(np.sort(edits)[:, -2:]).ravel().tolist()


def test_it_sees_what_a_word_agrees_with_and_what_governs_it():
    text = conllu(
        """These/DET/2/det dogs/NOUN/6/nsubj who/PRON/4/nsubj/Rel bark/VERB/2/acl:relcl will/AUX/6/aux
        depend/VERB/0/root on/ADP/8/case us/PRON/6/obl and/CCONJ/10/cc sleep/VERB/6/conj"""
    )
    tokens = build_tokens(read_conllu(text))
    names = ["", "", "", *"these dogs who bark will depend on us and sleep".split()]  # noqa: SIM905
    vocabulary = build_table(hash_strings(names[3:]), np.arange(3, len(names)) * TRAITS)
    view = view_of(tokens, word_data(load_pack("en"), tokens.types).flags, vocabulary)
    _, words, _ = list_inputs(tokens, view, np.ones(len(tokens.form), bool))
    seen = {names[row[2]]: (names[row[5]], names[row[6]]) for row in words // PLACES}
    assert [seen[word] for word in ("bark", "will", "depend", "on", "sleep")] == [
        ("dogs", ""),
        ("dogs", ""),
        ("dogs", "will"),
        ("", "depend"),
        ("dogs", ""),
    ]


@functools.cache
def marked(lang, texts):
    marks = prosa.mark(list(texts), lang=lang, workers=1)
    kind = pl.col("index").str.strip_suffix("_error_incidence")
    return set(marks.select(pl.col("id").cast(int) - 1, kind, "match", "suggestion").rows())


@pytest.mark.parametrize("lang", SENTENCES)
def test_most_errors_are_marked_with_their_kind_and_correction(lang):
    """Weights that are trained again miss other sentences, so no single one is required."""
    expected = {(row, *ERROR.search(line).groups()) for row, line in enumerate(lines(lang))}
    found = marked(lang, tuple(written(lang)))
    assert len(expected & found) >= 0.7 * len(expected), sorted(expected - found)
    assert len({mark[:3] for mark in found} - {error[:3] for error in expected}) <= 1


@pytest.mark.parametrize("lang", SENTENCES)
def test_the_corrected_sentences_have_no_marks(lang):
    assert marked(lang, tuple(written(lang, 3))) == set()


@pytest.mark.parametrize(
    ("text", "token", "expected"),
    [
        ("Best day was in May.", 0, "The best"),
        ("Thames is a river.", 0, "The Thames"),
        ("IT WAS BEST DAY OF MY LIFE.", 2, "THE BEST"),
    ],
)
def test_a_word_that_is_put_in_suits_the_writers_capitals(text, token, expected):
    extractor = Extractor(ExtractionSpec(indices=("errors",)))
    batch = extractor.read(extractor.annotator.annotate(pl.Series([text])), None)
    edit = verdicts.load_edits(batch.pack)["word"].tolist().index("the")
    clear, unclear = (verdicts.Verdicts(*np.array([[token], [edit], [lead]])) for lead in (5, 0))
    assert suggest(batch, clear, [text.split()[token]]) == [expected]
    assert suggest(batch, unclear, [text.split()[token]]) == [None]


def test_a_replacement_keeps_the_writers_capitals():
    assert {mark[2:] for mark in marked("en", ("I HAVE SEE THIS FILM TWICE AND I LIKED IT.",))} == {
        ("SEE", "SEEN")
    }


def batch_with(monkeypatch, texts, *doubts):
    """A batch in which the network has these doubts, each a token, log-odds and an action."""
    edits = np.array([(1, action, 0.5, "") for action in range(4)], verdicts.EDIT)
    token, score, edit = map(np.array, zip(*doubts, strict=True))
    monkeypatch.setattr(verdicts, "find_doubts", lambda *_: Doubts(token, score, edit, score))
    monkeypatch.setattr(verdicts, "load_edits", lambda _: edits)
    extractor = Extractor(ExtractionSpec(indices=("errors",)))
    return extractor.read(extractor.annotator.annotate(pl.Series(texts)), None)


def test_the_expected_errors_are_the_sum_of_the_probabilities(monkeypatch):
    batch = batch_with(monkeypatch, ["a b c d", "e f"], (0, 0.0, 0), (2, -np.log(3), NO_EDIT))
    assert verdicts.EXPECTED.compute(batch).ravel() == pytest.approx([1000 * (1 / 2 + 1 / 4) / 4, 0])


def test_a_doubt_gives_way_to_its_neighbour_but_not_across_texts(monkeypatch):
    doubts = (0, 5.0, 0), (1, 6.0, 0), (3, 9.0, 0), (5, 5.0, 0), (6, 6.0, 0), (9, 9.0, 0)
    batch = batch_with(monkeypatch, ["so we all go to bed", "and we all sleep"], *doubts)
    assert verdicts.verdicts(batch, np.array([3, 8])).token.tolist() == [1, 5, 6]


def test_a_missing_comma_is_marked_on_the_whole_word_before_it(monkeypatch):
    doubts = (0, 9.0, verdicts.APPEND), (4, 9.0, verdicts.APPEND)
    batch = batch_with(monkeypatch, ["If you can't we will"], *doubts)
    assert verdicts.verdicts(batch, np.zeros(0, int)).token.tolist() == [2]


def test_the_same_doubt_is_marked_in_a_text_full_of_errors_and_not_in_a_clean_one(monkeypatch):
    batch = batch_with(monkeypatch, ["we go " * 100] * 2, (0, 1.0, 0), (200, 1.0, 0))
    assert verdicts.verdicts(batch, np.arange(210, 400, 10)).token.tolist() == [200]


def test_a_pack_without_a_detector_keeps_its_rules(tmp_path, monkeypatch):
    (folder := tmp_path / "xx").mkdir()
    shutil.copy(load_pack("en").folder / "pack.json", folder)
    for part in ("annotator", "words", "lists"):
        (folder / part).symlink_to(load_pack("en").folder / part)
    monkeypatch.setenv("PROSA_PACKS", str(tmp_path))
    extractor = Extractor(ExtractionSpec(lang="xx", indices=("errors",)))
    row = extractor(pl.Series(["We all want learn another language becuase it is fun."])).frame.row(
        0, named=True
    )
    assert (row["error_incidence"], "expected_grammar_errors" in row) == (100, False)
