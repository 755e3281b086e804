"""`prosa.train`."""

import functools
from typing import Any

from prosa.analysis.evaluation import out_of_fold, pair_second_raters
from prosa.api.model import Model
from prosa.api.outputs import check_outputs, write_predictions
from prosa.labels.reading import LabelSpec, label_specs
from prosa.options import listed, takes
from prosa.options.commands import TrainOptions
from prosa.run.cores import count_workers
from prosa.run.executors import open_mapper
from prosa.run.threads import ThreadPool
from prosa.training.assembly import assemble
from prosa.training.candidates import one_candidate
from prosa.training.cross_validation import cross_validate
from prosa.training.reading import open_labelled, read_examples
from prosa.training.totals import cross_validate_with_total
from prosa.training.validation import assign_folds

_USUAL_FOLDS = 5


@takes(TrainOptions)
def train(inputs: Any, options: TrainOptions) -> Model:
    """Learn to predict `label`, and estimate by cross-validation how well that works.

    Returns
    -------
    Model
        Ready to score, with its `estimates`, and its `evaluation` against `second_rater` and by `subgroup`.
        With `output` it is saved too.

    Examples
    --------
    >>> model = train("data/samples/essays.csv", label="score", learner="ridge")
    >>> model.estimates[0]["rows"]
    60
    """
    questions = pair_second_raters(
        {label.name: label for label in label_specs(options)}, options.second_rater
    )
    candidates = [one_candidate(options)]
    corpus = open_labelled(inputs, options, [*listed(options.split), *options.second_rater], options.subgroup)
    check_outputs(corpus, options, options.output)
    with open_mapper(options) as mapper:
        threads = ThreadPool(count_workers(options.workers)).map
        examples, targets = read_examples(corpus, options, candidates, mapper, threads)
        if options.total:
            training = cross_validate_with_total(
                examples, targets, candidates[0], options, _USUAL_FOLDS, mapper
            )
            questions = [*pair_second_raters({options.total: LabelSpec(options.total)}, ()), *questions]
        else:
            targets = assign_folds(examples, targets, options, _USUAL_FOLDS)
            training = cross_validate(examples, targets, candidates, mapper, final=True)
    write_predictions(training, corpus, options)
    model = Model(
        assemble(training),
        training=training,
        evaluate_folds=functools.partial(out_of_fold, training, questions, list(options.subgroup)),
        inputs=(*corpus.inputs, *options.files),
    )
    if options.output is not None:
        model.save(options.output)
    if options.report is not None:
        from prosa.report.page import write_page
        from prosa.report.training import training_page

        write_page(training_page(training, model.trained, model.evaluation, corpus.inputs), options.report)
    return model
