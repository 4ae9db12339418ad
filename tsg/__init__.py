"""Learn tree substitution grammars from treebanks, and parse with them.

>>> import tsg
>>> print(tsg.Parser().parse("Owls hunt mice.").tree)
(TOP (S (NP (NNS Owls)) (VP (VBP hunt) (NP (NNS mice))) (. .)))
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tsg.derivation import Derivation as Derivation
    from tsg.errors import InputError as InputError
    from tsg.grammar import Grammar as Grammar
    from tsg.learning import learn as learn
    from tsg.parallel import workers as workers
    from tsg.parser import Parser as Parser
    from tsg.recipe import Recipe as Recipe
    from tsg.tokens import tokenize as tokenize
    from tsg.tree import Tree as Tree
    from tsg.treebank import read_treebank as read_treebank

# Imported on first use, because Numba alone takes longer than `import tsg` should.
_MODULES = {
    "Derivation": "derivation",
    "Grammar": "grammar",
    "InputError": "errors",
    "Parser": "parser",
    "Recipe": "recipe",
    "Tree": "tree",
    "learn": "learning",
    "read_treebank": "treebank",
    "tokenize": "tokens",
    "workers": "parallel",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'tsg' has no attribute {name!r}")
    return getattr(import_module(f"tsg.{_MODULES[name]}"), name)
