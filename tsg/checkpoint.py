"""Saving the sampler's chains, so that a run that was stopped can go on to the same result."""

import hashlib
from dataclasses import asdict

from tsg import storage
from tsg.chain import Chain
from tsg.errors import InputError
from tsg.files import StrPath
from tsg.forest import Forest
from tsg.recipe import Recipe

FORMAT_VERSION = 1


def _identity(forest: Forest, recipe: Recipe) -> dict[str, object]:
    return {**asdict(recipe), "trees": hashlib.sha256(forest.rule_key.data).hexdigest()[:16]}


def save_chains(path: StrPath, forest: Forest, recipe: Recipe, chains: list[Chain]) -> None:
    arrays: storage.Arrays = {}
    for number, chain in enumerate(chains):
        arrays |= storage.nest(str(number), chain._asdict())
    header = {"settings": _identity(forest, recipe)}
    storage.save(path, "checkpoint", FORMAT_VERSION, header, arrays, compress=False)


def load_chains(path: StrPath, forest: Forest, recipe: Recipe) -> list[Chain]:
    header, arrays = storage.load(path, "checkpoint", FORMAT_VERSION)
    for name, value in _identity(forest, recipe).items():
        if header["settings"][name] != value:
            raise InputError(
                f"{path} is from a run with other {name} ({header['settings'][name]}, not "
                f"{value}); resume with the same treebanks and options"
            )
    return [Chain(**storage.part(str(number), arrays)) for number in range(recipe.chains)]
