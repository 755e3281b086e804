"""Where the time of a warm `extract` goes, and how far it is from the floor."""

import cProfile
import pstats
from collections import Counter
from pathlib import Path

import prosa
from bench.tables import print_table
from bench.throughput.workbench import Workbench, count_words

# A stage's time is that of these functions, with all that they call.
_STAGES = {
    "Reading and interning the bytes (the floor)": ("_join", "_find_chunks"),
    "Tokens and sentences": ("_split_chunks", "_lay_out", "_segment"),
    "Tagger and parser": ("run_networks",),
    "Lemmas and whole words": ("read_kinds", "finish"),
    "Word data and indices": ("split", "measure"),
    "Building the frame": ("frame",),
}


def stages(bench: Workbench) -> None:
    costs: dict[str, Counter[str]] = {}
    for language in ("en", "pt"):
        texts = bench.texts(language, words=bench.words // 4)
        prosa.extract(texts[:5], lang=language)
        with cProfile.Profile() as profile:
            prosa.extract(texts, lang=language, workers=1)
        statistics, by_name = pstats.Stats(profile), Counter()
        for (file, _, name), (*_, cumulative, _) in statistics.stats.items():
            if Path(file).parent.name in ("annotation", "extraction") and "prosa_kernels" not in file:
                by_name[name] += cumulative
        if missing := [name for names in _STAGES.values() for name in names if name not in by_name]:
            raise LookupError(f"`extract` calls no function named {missing[0]}: update _STAGES")
        seconds = {stage: sum(by_name[name] for name in names) for stage, names in _STAGES.items()}
        seconds |= {"The rest": statistics.total_tt - sum(seconds.values()), "All": statistics.total_tt}
        costs[language] = Counter(
            {stage: 1e9 * value / count_words(texts) for stage, value in seconds.items()}
        )
    rows = (
        (stage, *(f"{cost[stage]:.0f} ns, {cost[stage] / cost['All']:.0%}" for cost in costs.values()))
        for stage in costs["en"]
    )
    print_table("Time per word by stage", ("Stage", *costs), rows)
