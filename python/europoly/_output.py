"""Writing a file through the engine, which has the one way to do so."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Iterator, Sequence

from typing_extensions import Buffer

from . import _native
from ._setup import Path


class _Stream(io.RawIOBase):
    def __init__(self, output: _native.Output) -> None:
        self._output = output

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer) -> int:
        written = bytes(data)
        self._output.write(written)
        return len(written)


@contextlib.contextmanager
def output(path: Path, setups: Sequence[_native.Setup]) -> Iterator[io.RawIOBase]:
    """A file that is checked before the work, and appears only if the block ends without an error."""
    file = _native.Output(path, setups)
    try:
        yield _Stream(file)
        file.finish()
    finally:
        file.discard()
