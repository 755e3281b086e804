from typing import Any

import prosa
from prosa.cli.options import Inputs, with_options
from prosa.options.commands import AnnotateOptions


@with_options(AnnotateOptions)
def command(inputs: Inputs, **keywords: Any) -> None:
    """Write tags, lemmas and dependency trees as CoNLL-U.

    A .conllu INPUT keeps its tokens and sentences, and is annotated afresh.
    """

    prosa.annotate(inputs, **{"output": "-", **keywords})
