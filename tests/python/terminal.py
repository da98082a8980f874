"""A program in a pseudo-terminal, and the screen that a person would see."""

import pexpect
import pyte
from conftest import COMMAND


class Terminal:
    def __init__(self, arguments, command=COMMAND, rows=60, columns=80):
        arguments = arguments.split() if isinstance(arguments, str) else arguments
        self.child = pexpect.spawn(command, arguments, encoding="utf-8", dimensions=(rows, columns), timeout=60)
        self.child.delaybeforesend = None
        self.screen, self.raw = pyte.Screen(columns, rows), ""
        self.stream = pyte.Stream(self.screen)
        self.wait()

    @property
    def line(self):
        return self.screen.display[self.screen.cursor.y][: self.screen.cursor.x]

    @property
    def text(self):
        return "\n".join(self.screen.display)

    def until(self, holds):
        while not holds():
            more = self.child.read_nonblocking(65536, 60)
            self.raw += more
            self.stream.feed(more)

    def wait(self):
        """For a new prompt: the editor turns bracketed paste on as it begins to read."""
        start = len(self.raw)
        self.until(lambda: "\x1b[?2004h" in self.raw[start:] and self.line.endswith("> "))

    def type(self, keys):
        self.child.send(keys)
        self.wait()

    def leave(self):
        self.child.sendeof()
        self.child.expect(pexpect.EOF)
        return self.child.wait()
