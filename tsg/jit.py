"""How every kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first call, and keep the machine code where there is a folder to keep it in.

    Numba notices changes only in a kernel's own file, so a kernel calls no kernel of another.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # a read-only install with no home folder
        compiled.enable_caching()
    return cast(Function, compiled)


def lean_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so is spared atomic reference counts in its loops."""
    return kernel(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A kernel's small helper, pasted into its callers."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
