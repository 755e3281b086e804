import polars as pl

from prosa.indices import Extractor, Options


def test_readability_follows_the_values_published_with_clear(research_data):
    corpus = pl.read_parquet(research_data / "corpora" / "clear.parquet")
    ours = Extractor(Options(indices=("flesch_reading_ease", "l2_readability")))(corpus["text"]).frame
    flesch, second_language = (
        corpus.hstack(ours)
        .select(
            pl.corr("flesch_reading_ease", "published_flesch"),
            pl.corr("l2_readability", "published_l2_readability"),
        )
        .row(0)
    )
    assert flesch >= 0.98
    assert second_language >= 0.85
