"""Fine-tuning an encoder, by the paper's recipe or by ours."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple

import torch
from torch.nn import functional

from features.encoders import Encoder, Vectors
from tagger.examples import AUTOMATIC_WEIGHT, Example, Mark
from tagger.languages import RANKS
from tagger.neural import DEVICE, NeuralModel, alike_in_length
from tagger.spans import Lesson, Negatives, all_spans, lessons

UNK = "UNK"


class Stage(NamedTuple):
    epochs: int
    batch_size: int
    head_rate: float
    encoder_rate: float  # at 0 the encoder is frozen, and its vectors are worked out once
    decays: bool = True
    automatic_share: float = 1  # how many automatic sentences an epoch has for each of the others


def stages(recipe: str, epochs: int | None) -> list[Stage]:
    if recipe == "paper":
        return [Stage(epochs or 100, 50, 1e-4, 1e-4, decays=False)]
    # A head that has first learned on the frozen encoder needs few of the costly epochs.
    frozen = Stage(16, 16, 3e-3, 0, automatic_share=8)
    return [frozen] if epochs == 0 else [frozen, Stage(epochs or 6, 16, 5e-4, 5e-5)]


def train_neural(
    examples: Sequence[Example],
    encoder: str,
    *,
    recipe: str,
    epochs: int | None,
    patience: int,
    alpha: float,
    validate: Callable[[NeuralModel], float | None],
    notify: Callable[[str], None],
) -> NeuralModel:
    """Keep the epoch that `validate` scores best; stop `patience` epochs after it."""
    torch.manual_seed(0)
    taught = lessons(_collapse_singletons(examples) if recipe == "paper" else examples)
    languages = sorted({example.language for example in examples})
    labels, levels = {}, {}
    for language in languages:
        own = [lesson for lesson in taught if lesson.window.language == language]
        labels[language] = sorted({span[2] for lesson in own for span in lesson.spans})
        seen = {lesson.example.level for lesson in own if alpha}
        levels[language] = [level for level in RANKS if level in seen]
    settings = {"recipe": recipe, "alpha": alpha, "labels": labels, "levels": levels}
    model = NeuralModel(Encoder.pretrained(encoder), settings)
    course = _Course(model, taught)
    best_score, best_weights, waited = 0.0, None, 0
    for stage in stages(recipe, epochs):
        for epoch, loss in enumerate(course.run(stage), 1):
            if not stage.encoder_rate and epoch < stage.epochs:
                continue
            score = validate(model)
            name = f"epoch {epoch}" if stage.encoder_rate else "frozen encoder"
            notify(f"{name}: loss {loss:.3f}" + (f", validation {score:.3f}" if score else ""))
            if score and score > best_score:
                best_score, best_weights, waited = score, deepcopy(model.state_dict()), 0
            elif best_weights and (waited := waited + 1) >= patience:
                break
    if best_weights:
        model.load_state_dict(best_weights)
    return model


def _collapse_singletons(examples: Sequence[Example]) -> list[Example]:
    counts = Counter(label for example in examples for _, _, label in example.gis or ())

    def collapsed(gis: tuple[Mark, ...]) -> tuple[Mark, ...]:
        return tuple((start, end, name if counts[name] > 1 else UNK) for start, end, name in gis)

    return [each._replace(gis=each.gis and collapsed(each.gis)) for each in examples]


def rare_ones_sooner(labels: dict[int, set[str]], chance: random.Random) -> list[int]:
    """Shuffle lessons, each weighing one over the root of how many have its rarest label.

    Even draws from a large set would hardly ever show a rare item.
    """
    seen = Counter(label for own in labels.values() for label in own)

    def turn(number: int) -> float:
        rarest = min((seen[label] for label in labels[number]), default=len(labels))
        return chance.expovariate(rarest**-0.5)

    return sorted(labels, key=turn)


class _Course:
    """A model with the lessons that it learns from."""

    def __init__(self, model: NeuralModel, taught: list[Lesson]) -> None:
        self.model, self.lessons = model, taught
        self.pieces = model.pieces([lesson.window for lesson in taught])
        endings = [[token[-2:].lower() for token in lesson.window.tokens] for lesson in taught]
        self.negatives = Negatives(taught, endings)
        self.columns = {label: column for column, label in enumerate(model.labels)}
        self.random = random.Random(0)
        counts = Counter((each.window.language, each.example.level) for each in taught)
        sizes = torch.tensor([float(counts[level]) for level in model.levels], device=DEVICE)
        # Rare levels weigh more, except in the paper's recipe.
        weights = sizes ** (0 if model.settings["recipe"] == "paper" else -0.5)
        self.level_weights = weights * sizes.sum() / (weights @ sizes)

    def run(self, stage: Stage) -> Iterator[float]:
        """Train, and yield the mean loss of a sentence after each epoch."""
        model = self.model
        rates = (model.head, stage.head_rate), (model.encoder, stage.encoder_rate)
        learners = [{"params": part.parameters(), "lr": rate} for part, rate in rates if rate]
        optimizer = torch.optim.Adam(learners, fused=True)
        plan = list(self._plan(stage))
        steps = sum(map(len, plan))
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer,
            lambda step: min(20 * (step + 1) / steps, 1 - step / steps) if stage.decays else 1,
        )
        drawn = sorted({number for batches in plan for batch in batches for number in batch})
        encode = self._encode if stage.encoder_rate else self._frozen(drawn)
        for batches in plan:
            model.train()
            total = 0.0
            for batch in batches:
                # A batch's gradient is summed over groups of like length, which spares padding.
                groups = alike_in_length(batch, self.pieces) if stage.encoder_rate else [batch]
                for group in groups:
                    loss = self._loss(group, encode(group))
                    (loss / stage.batch_size).backward()
                    total += loss.item()
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
            yield total / sum(map(len, batches))

    def _plan(self, stage: Stage) -> Iterator[list[list[int]]]:
        """Each epoch's batches."""
        automatic, others = (
            [n for n, lesson in enumerate(self.lessons) if lesson.example.automatic == wanted]
            for wanted in (True, False)
        )
        drawn = min(int(len(others) * stage.automatic_share) or len(automatic), len(automatic))
        for _ in range(stage.epochs):
            numbers = others + self._draw(automatic, drawn)
            self.random.shuffle(numbers)
            size = stage.batch_size
            yield [numbers[start : start + size] for start in range(0, len(numbers), size)]

    def _draw(self, numbers: list[int], count: int) -> list[int]:
        if self.model.settings["recipe"] == "paper":
            return self.random.sample(numbers, count)
        labels = {number: {span[2] for span in self.lessons[number].spans} for number in numbers}
        return rare_ones_sooner(labels, self.random)[:count]

    def _encode(self, group: list[int]) -> Vectors:
        return self.model.encoder([self.pieces[number] for number in group])

    @torch.no_grad()
    def _frozen(self, numbers: list[int]) -> Callable[[list[int]], Vectors]:
        self.model.eval()
        kept: dict[int, tuple[torch.Tensor, ...]] = {}
        for group in alike_in_length(numbers, self.pieces):
            firsts, lasts, openings = (part.half() for part in self._encode(group))
            lengths = [len(self.lessons[number].window.tokens) for number in group]
            parts = firsts.split(lengths), lasts.split(lengths), openings.split(1)
            kept.update(zip(group, zip(*parts, strict=True), strict=True))

        def look_up(group: list[int]) -> Vectors:
            parts = zip(*(kept[number] for number in group), strict=True)
            return Vectors(*(torch.cat(part).float() for part in parts))

        return look_up

    def _loss(self, group: list[int], vectors: Vectors) -> torch.Tensor:
        head, taught = self.model.head, [self.lessons[number] for number in group]
        lengths = [len(lesson.window.tokens) for lesson in taught]
        loss = vectors.openings.sum() * 0
        if self.columns:
            firsts, lasts = (torch.from_numpy(ends).to(DEVICE) for ends in all_spans(lengths))
            parts = zip(*map(self._targets, group), strict=True)
            targets, known, weights = (torch.cat(part).to(DEVICE) for part in parts)
            logits = head.span_logits(vectors, firsts, lasts)
            loss += head.span_loss(logits, targets, known) @ weights
        if self.model.levels:
            pairs = [(lesson.window.language, lesson.example.level) for lesson in taught]
            levels = [self.model.levels.index(pair) if pair[1] else -100 for pair in pairs]
            loss += self.model.settings["alpha"] * functional.cross_entropy(
                head.level_logits(vectors, lengths),
                torch.tensor(levels, device=DEVICE),
                self.level_weights,
                reduction="sum",
            )
        return loss

    def _targets(self, number: int) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """For each span of a lesson: its labels, the labels that it is known for, its weight."""
        window, spans, example = self.lessons[number]
        firsts, lasts = all_spans([len(window.tokens)])
        targets = torch.zeros(len(firsts), len(self.columns), dtype=torch.bool)
        known = torch.ones_like(targets)
        for start, end, label in spans:
            row = int(firsts.searchsorted(start)) + end - start - 1
            targets[row, self.columns[window.language, label]] = True

        def columns(start: int, end: int) -> list[int]:
            labels = ((window.language, n) for n in self.negatives.undecided(number, start, end))
            return [self.columns[label] for label in labels if label in self.columns]

        if example.partial:
            for row, (first, last) in enumerate(zip(firsts.tolist(), lasts.tolist(), strict=True)):
                if undecided := columns(first, last + 1):
                    known[row, undecided] = False
        else:  # the same for every span
            known[:, columns(0, 1)] = False
        weight = 0 if example.gis is None else AUTOMATIC_WEIGHT if example.automatic else 1
        return targets, known, torch.full((len(firsts),), float(weight))
