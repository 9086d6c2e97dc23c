"""Compiled loops. numba is slow to import, so it waits until the first of them is called."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any


class _Kernel:
    def __init__(self, function: Callable[..., Any], options: dict[str, object]) -> None:
        self._function, self._options = function, options

    @cached_property
    def _dispatcher(self) -> Any:
        from numba import njit

        return njit(cache=True, nogil=True, **self._options)(self._function)

    def __call__(self, *arguments: Any) -> Any:
        return self._dispatcher(*arguments)

    @property
    def _numba_type_(self) -> Any:
        """Lets one kernel call another."""
        return self._dispatcher._numba_type_


def kernel(**options: object) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """numba's `njit`, cached on disk and free of the interpreter's lock."""
    return partial(_Kernel, options=options)
