"""Finding the move in a language model's answer. Where an answer could mean two moves, it means none."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeAlias

Moves: TypeAlias = tuple[str, ...]
"""One move, or an action with its arguments."""

THINKING = re.compile(r"<(think|thinking)>.*?</\1>", re.DOTALL | re.IGNORECASE)
FENCE = re.compile(r"```\w*")
DECORATION = " \t`*_\"'“”„«».!#>"
DECLARATION = re.compile(
    r"(?:^|[.!?]\s)[\s`*_#>-]*(?:(?:my|final)\s+)*(?:move|answer|ход|отговор)[`*_\s]*:(.*)",
    re.IGNORECASE,
)
"""`Move: buy`, at the start of a line or of a sentence."""
MARKED = re.compile(r"`([^`\n]+)`|\*\*([^*\n]+)\*\*")
DOUBT = re.compile(
    r"\b(?:not?|never|cannot|neither|instead|rather|avoid|unless|or|не|няма|вместо|или)\b|n['’]t\b|\?", re.IGNORECASE
)
SEVERAL = {"en": "that names more than one move", "bg": "това са повече от един ход"}


class AnswerReader:
    def __init__(self, read_line: Callable[[str], list[str]], language: str) -> None:
        """`read_line` gives the legal moves that a line is at the prompt, or raises ValueError."""
        self._read_line = read_line
        self._language = language

    def read(self, answer: str) -> Moves:
        """The moves that `answer` makes. It raises ValueError if it makes none, or several."""
        try:
            return tuple(self._read_line(answer))
        except ValueError as refusal:
            named = self._named_in(answer)
            if len(named) == 1:
                return named.pop()
            if named:
                raise ValueError(f"{SEVERAL[self._language]}: {refusal}") from None
            raise

    def _named_in(self, answer: str) -> set[Moves]:
        lines = [line.strip() for line in THINKING.sub("", answer).splitlines()]
        lines = [line for line in lines if line and not FENCE.fullmatch(line)]
        if not lines:
            return set()

        # A last line `Move: X` settles it, whatever the reasoning names, unless another line declares another move.
        declared = [found[1] for line in lines if (found := DECLARATION.search(line))]
        if DECLARATION.search(lines[-1]):
            return self._legal(*declared) if self._legal(declared[-1]) else set()

        # So does a last line that is a move alone, unless the reasoning sets another apart too.
        marked = [backticked or bold for line in lines for backticked, bold in MARKED.findall(line)]
        set_apart = self._legal(*declared, *lines, *filter(self._is_spelt_out, marked))
        if len(set_apart) != 1 or self._legal(lines[-1]):
            return set_apart

        # Anywhere else, a move counts only if the words around it neither doubt it nor name another.
        prose = " ".join(MARKED.sub(" ", line) for line in lines if not self._legal(line))
        if DOUBT.search(prose):
            return set()
        return set_apart | self._legal(*set(re.findall(r"\w+", prose)))

    def _legal(self, *texts: str) -> set[Moves]:
        """The legal moves that any of `texts` is, without its decoration."""
        moves = set()
        for text in texts:
            bare = re.sub(r"[`*]", "", text).strip(DECORATION)
            try:
                moves.add(tuple(self._read_line(bare)))
            except ValueError:
                continue
        return moves

    def _is_spelt_out(self, text: str) -> bool:
        """Whether `text` is a move with its verb. In prose, a bold sum or name is seldom meant as a move."""
        return len(text.split()) > 1 or any(" " not in moves[0] for moves in self._legal(text))
