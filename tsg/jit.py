"""How every kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call, and keep the machine code where there is a folder to keep it in.

    Numba notices changes only in a kernel's own file, so a kernel calls no kernel of another.
    """
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    try:
        compiled.enable_caching()
    except RuntimeError:  # a read-only install with no home folder
        pass
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A kernel's small helper, pasted into its callers so that passing arrays costs nothing."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
