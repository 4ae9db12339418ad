"""Training and cross-validating a tagger of either kind."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

from tagger import metrics
from tagger.averaged import AveragedModel
from tagger.examples import Example, deal
from tagger.spans import Model
from tagger.tagging import Tagger
from tsg.errors import InputError, needs_extra

_MIN_FOR_VALIDATION = 50  # sentences; with fewer, all are learned from and the last epoch is kept


class Settings(NamedTuple):
    """All but `encoder` are for transformers."""

    encoder: str = "sparse"  # or a Hugging Face model's name or folder
    recipe: str = "best"  # or "paper"
    epochs: int | None = None  # by default the recipe's
    patience: int = 15
    alpha: float = 1.0  # the weight of the level's loss; at 0 no level is learned


def train(
    examples: Sequence[Example],
    settings: Settings = Settings(),  # noqa: B008
    *,
    validation: Sequence[Example] | None = None,
    notify: Callable[[str], None] = lambda message: None,
) -> Tagger:
    """A transformer's best epoch is chosen on `validation`, or else on a tenth of the examples."""
    if not any(each.sentence.strip() and (each.gis or each.level) for each in examples):
        raise InputError("the data marks no span and gives no level, so there is nothing to learn")
    if settings.encoder == "sparse":
        return Tagger("sparse", _train_sparse(examples, notify))
    with needs_extra("neural", "--encoder"):
        from tagger.neural_training import train_neural

    if validation is None:
        scored = [example for example in examples if not example.automatic]
        tenth = deal(scored, 10)[-1]
        validation = tenth if len(scored) >= max(_MIN_FOR_VALIDATION, 3 * len(tenth)) else []
        examples = _without(examples, validation)

    def validate(model: Model) -> float | None:
        figures = metrics.score(Tagger("neural", model).answers(validation))
        if figures["labelled"]["recall"] is None:
            return figures["level_accuracy"]
        if figures["labelled"]["f1"] is None:  # Lee and Liu's (2003) stand-in, for partial labels
            found = max(figures["found_spans"] / figures["gold_spans"], 1)
            return figures["labelled"]["recall"] ** 2 / found
        return figures["labelled"]["f1"]

    model = train_neural(examples, **settings._asdict(), validate=validate, notify=notify)
    model.encoder.speed_up()
    if settings.recipe == "paper" or not model.labels:
        return Tagger("neural", model)
    sparse = _train_sparse([example._replace(level=None) for example in examples], notify)
    return Tagger("averaged", AveragedModel(model, sparse))


def cross_validate(
    examples: Sequence[Example],
    folds: int,
    settings: Settings = Settings(),  # noqa: B008
    notify: Callable[[str], None] = lambda message: None,
) -> dict[str, Any]:
    """The `metrics.report` of every sentence, each tagged by a model that has not seen it."""
    parts = deal([example for example in examples if not example.automatic], folds)
    if folds < 2 or not all(parts):
        raise InputError(f"{folds} folds will not do: use from 2 to as many as there are passages")
    answers: list[metrics.Answer] = []
    for number, part in enumerate(parts, 1):
        notify(f"fold {number} of {folds}")
        answers += train(_without(examples, part), settings, notify=notify).answers(part)
    return metrics.report(answers)


def _train_sparse(examples: Sequence[Example], notify: Callable[[str], None]) -> Model:
    from tagger.sparse import SparseModel
    from tagger.sparse_training import train_sparse

    return train_sparse(examples, cast(SparseModel, Tagger.load().model), notify)


def _without(examples: Sequence[Example], held_out: Sequence[Example]) -> list[Example]:
    sentences = {example.sentence for example in held_out}
    return [example for example in examples if example.sentence not in sentences]
