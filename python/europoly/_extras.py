"""Frameworks that are installed only on request."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def extra(name: str) -> Iterator[None]:
    """Turn a failed import into the command that mends it."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"europoly.{name} needs {error.name}: pip install 'europoly[{name}]'"
        raise ModuleNotFoundError(message, name=error.name) from error
