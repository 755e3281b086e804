from typing import Annotated

from prosa.cli import options

Output = Annotated[str, options.option("--output", "OUT.conllu", "Default: standard output.", "-o")]


def command(
    inputs: options.Inputs,
    output: Output = "-",
    text: options.Text = None,
    id: options.Id = None,
    where: options.Where = None,
    sheet: options.Sheet = None,
    strip: options.Strip = None,
    lang: options.Lang = None,
    annotator: options.Annotator = None,
    workers: options.Workers = None,
) -> None:
    """Write tags, lemmas and dependency trees as CoNLL-U.

    A .conllu INPUT keeps its tokens and sentences, and is annotated afresh.
    """
    given = dict(locals())
    from prosa.api.annotate import annotate
    from prosa.corpus import Paths

    annotate(Paths(given.pop("inputs")), **given)
