"""A stand-in for `functools.cached_property`, which Python 3.6 lacks."""

from typing import Any, Callable, Generic, TypeVar

T = TypeVar("T")


class cached_property(Generic[T]):
    def __init__(self, compute: Callable[[Any], T]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: object = None) -> T:
        value = instance.__dict__[self._compute.__name__] = self._compute(instance)
        return value
