from tests.indices.hand.case import Case, tagged

SOURCE = tagged(
    "The/DET hare/NOUN slept/sleep/VERB under/ADP a/DET tree/NOUN",
    "The/DET slow/ADJ tortoise/NOUN won/win/VERB",
    "The/DET hare/NOUN wept/weep/VERB",
)

CASES = [
    Case(
        tagged(
            "The/DET hares/hare/NOUN sleep/VERB under/ADP a/DET tree/NOUN the/DET slow/ADJ tortoise/NOUN",
            "Pride/NOUN won/win/VERB nothing/PRON",
        ),
        {
            "elaborative_unigrams": 1,  # pride
            "elaborative_bigrams": 3,  # tree the, which spans two source sentences; pride win; win nothing
            "elaborative_trigrams": 3,  # a tree the; tree the slow; pride win nothing
            "elaborative_unigram_ratio": 1 / 7,
            "elaborative_bigram_ratio": 3 / 10,
            "elaborative_trigram_ratio": 3 / 8,
            "longest_copied_run": 6,  # under a tree the slow tortoise
            "copied_word_ratio": 6 / 12,
            "source_length_ratio": 12 / 13,
            "source_keyword_coverage": 6 / 7,  # all but weep
            "source_sentence_overlap": (3 / 5 + 1 / 2) / 2,
            "source_sentences_used": 2,
        },
        source=SOURCE,
    ),
    # The third source sentence has only one lemma that the first has not matched already.
    Case(
        tagged("hare/NOUN sleep/VERB tree/NOUN weep/VERB"),
        {"source_sentences_used": 1, "longest_copied_run": 1, "copied_word_ratio": 0},
        source=SOURCE,
    ),
    Case(
        tagged("Yes/INTJ"),
        {"elaborative_unigram_ratio": None, "source_sentence_overlap": None, "source_sentences_used": 0},
        source=SOURCE,
    ),
    # The source's sentences are (3, 4), (0, 5) and (3, 0), and their sum (6, 9).
    Case(
        tagged("A/DET rabbit/NOUN", "Nothing/PRON", "Turtles/turtle/NOUN"),
        {
            "source_similarity": (6 * 12 + 9 * 14) / (117 * 340) ** 0.5,
            "source_sentence_similarity": (12 / 13 + 1) / 2,
        },
        source=SOURCE,
        word_data={
            "vectors": {
                "hare": (3, 0),
                "tree": (0, 4),
                "tortoise": (0, 5),
                "rabbit": (12, 5),
                "turtle": (0, 9),
                "a": (9, 9),
            }
        },
    ),
]
