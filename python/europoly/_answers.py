"""Finding the move in a language model's answer. Where an answer could mean two moves, it means none."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import TypeAlias

Moves: TypeAlias = tuple[str, ...]
"""One move, or an action with its arguments."""

THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>(?!.*</think).*", re.DOTALL | re.IGNORECASE)
"""All up to the last closing tag, whose opening may be in the prompt, and all after a tag that is never closed."""
FENCE = re.compile(r"```\w*")
DECORATION = " \t_\"'“”„«»#>[]$€"
WRAPPED = re.compile(r'<answer>(.*?)</answer>|\\boxed\{(.*?)\}|\{[^{}]*"move":\s*"([^"]*)"[^{}]*\}', re.DOTALL)
DECLARATION = re.compile(
    r"(?:^|[.!?]\s)[\s`*_#>-]*(?:(?:my|final)\s+)*(?:move|answer|action|decision|ход|отговор)(?:\s+is)?"
    r"[`*_\s]*:[`*_\s]*(.*)",
    re.IGNORECASE,
)
"""`Move: buy`, at the start of a line or of a sentence."""
REASON = re.compile(r"[\s*_]*(?:reason|reasoning|explanation)[*_]*:", re.IGNORECASE)
MARKED = re.compile(r"`([^`\n]+)`|\*\*([^*\n]+)\*\*")
CONCLUSION = re.compile(
    r"(?:^|[.!]\s+|[.!,]\s+so\s+)"
    r"(?:I(?:['’]ll|\s+will)?(?:\s+(?:choose|play|pick|answer|go\s+with)(?:\s+to)?)?|my\s+(?:move|answer|choice)\s+is"
    r"|избирам|играя)\s+(`[^`]+`|\*\*[^*]+\*\*)[.!]?$",
    re.IGNORECASE,
)
"""A line that ends as "I choose `buy`." does."""
WORDS_OF_A_MOVE = 5
"""A longer answer is taken for prose."""
SEVERAL = {"en": "that names more than one move", "bg": "това са повече от един ход"}
HOW = {"en": "end your answer with a line `Move: …`", "bg": "завърши отговора с ред `Ход: …`"}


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
                raise ValueError(f"{SEVERAL[self._language]}: {refusal}; {HOW[self._language]}") from None
            if len(answer.split()) > WORDS_OF_A_MOVE:
                raise ValueError(f"{refusal}; {HOW[self._language]}") from None
            raise

    def _named_in(self, answer: str) -> set[Moves]:
        lines = _lines_of(answer)
        if not lines:
            return set()
        if len(lines) == 1 and (alone := self._legal(lines[0])):
            return alone

        # A last line `Move: X` settles it, whatever the reasoning names, unless another declares another move.
        declared = [found[1] for line in lines if (found := DECLARATION.search(line))]
        if DECLARATION.search(lines[-1]):
            return self._legal(*declared) if self._legal(declared[-1]) else set()

        # So does a move at the very end, unless another is declared or has a line of its own.
        others = self._legal(*declared, *filter(self._is_spelt_out, lines))
        conclusion = CONCLUSION.search(lines[-1])
        if conclusion and (last := self._legal(conclusion[1])):
            return others | last
        is_in_a_list = len(lines) > 1 and lines[-2].endswith(":")
        if self._is_spelt_out(lines[-1]) and not is_in_a_list:
            return others

        # No move is made. If several are set apart, the refusal says so.
        marked = self._legal(*(backticked or bold for line in lines for backticked, bold in MARKED.findall(line)))
        return marked if len(marked) > 1 else set()

    def _legal(self, *texts: str) -> set[Moves]:
        """The legal moves that any of `texts` is, without its decoration."""
        moves = set()
        for text in texts:
            bare = re.sub(r"[`*]", "", text).lstrip(DECORATION).rstrip(DECORATION + ".!")
            try:
                moves.add(tuple(self._read_line(bare)))
            except ValueError:
                continue
        return moves

    def _is_spelt_out(self, text: str) -> bool:
        """Whether `text` is a legal move with its verb. Amid reasoning, a bare sum or name is seldom meant as one."""
        return any(len(text.split()) > 1 or " " not in moves[0] for moves in self._legal(text))


def _lines_of(answer: str) -> list[str]:
    """The lines that may hold the move. A wrapped move becomes a line `Move: X`."""
    text = WRAPPED.sub(lambda found: f"\nMove: {''.join(found.groups('')).strip()}\n", THINKING.sub("", answer))
    lines: list[str] = []
    for line in map(str.strip, text.splitlines()):
        declared = DECLARATION.search(lines[-1]) if lines else None
        if declared and not declared[1]:
            lines[-1] += line
        elif declared and REASON.match(line):
            continue
        elif line and not FENCE.fullmatch(line):
            lines.append(line)
    return lines
