"""Reads a formula into a list of instructions, operands first."""

import re
from dataclasses import dataclass
from typing import Literal

from core import words
from core.errors import Incomplete, UserError
from core.options.fields import Renaming

MOST_CHARACTERS, MOST_NESTING = 10_000, 100
_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
    |(?P<function>{_NAME}(?=\s*\())
    |(?P<column>\[(?:[^\]]|\]\])*\]|{_NAME})
    |(?P<text>"(?:[^"]|"")*"|“[^”]*”)
    |(?P<symbol><=|>=|<>|!=|==|\*\*|[-+*/^&=<>(),;−×÷≤≥≠])
    |(?P<stray>\S)""",
    re.VERBOSE,
)
_SPELLINGS = {"!=": "<>", "≠": "<>", "==": "=", "**": "^", ";": ",", "−": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">="}
_STRENGTH = {**dict.fromkeys(("=", "<>", "<", "<=", ">", ">="), 1), "&": 2, "+": 3, "-": 3, "*": 4, "/": 4, "^": 6}
_SIGN_STRENGTH = 5
_TRUTHS = {"TRUE": "1", "FALSE": "0"}
_ADVICE = {
    '"': 'Close the text with another ".',
    "[": "Close the name with ].",
    "'": 'Put text in "double quotes".',
    "%": "Write 5% as 0.05, and use MOD for a remainder.",
    "|": "Write OR(this, that).",
}


@dataclass(frozen=True)
class Token:
    kind: str
    # Without its quotes or brackets.
    text: str
    start: int
    end: int

    @property
    def symbol(self) -> str:
        return self.text if self.kind == "symbol" else ""


@dataclass(frozen=True)
class Instruction:
    kind: Literal["number", "text", "column", "call"]
    # For a call, the name of the function or the operator.
    text: str
    arguments: int = 0


def tokens_of(formula: str) -> list[Token]:
    """None past the limit on length, which `parse` refuses."""
    return [_token(match) for match in _TOKEN.finditer(formula)] if len(formula) <= MOST_CHARACTERS else []


def _token(match: re.Match[str]) -> Token:
    kind, text = match.lastgroup or "", match[0]
    if kind == "text" or (kind == "column" and text[0] == "["):
        text = text[1:-1].replace(text[-1] * 2, text[-1])
    elif kind == "column" and text.upper() in _TRUTHS:
        kind, text = "number", _TRUTHS[text.upper()]
    elif kind == "symbol":
        text = _SPELLINGS.get(text, text)
    return Token(kind, text, *match.span())


def written_name(name: str) -> str:
    """A column's name as a formula has to spell it."""
    plain = re.fullmatch(_NAME, name) and name.upper() not in _TRUTHS
    return name if plain else f"[{name.replace(']', ']]')}]"


def columns_in(formula: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(token.text for token in tokens_of(formula) if token.kind == "column"))


def renamed_formula(formula: str, renaming: Renaming) -> str:
    """Levels are followed where they are compared with their column, as in sex = "F"."""
    tokens = tokens_of(formula)
    for place, token in reversed(list(enumerate(tokens))):
        written = None
        if token.kind == "column" and token.text in renaming.columns:
            written = written_name(renaming.column(token.text))
        elif token.kind == "text" and (name := _compared_with(tokens, place)) in renaming.levels:
            written = '"{}"'.format(renaming.level(name, token.text).replace('"', '""'))
        if written:
            formula = formula[: token.start] + written + formula[token.end :]
    return formula


def _compared_with(tokens: list[Token], place: int) -> str:
    for sign, other in ((place - 1, place - 2), (place + 1, place + 2)):
        if 0 <= other < len(tokens) and _STRENGTH.get(tokens[sign].symbol) == 1 and tokens[other].kind == "column":
            return tokens[other].text
    return ""


def parse(formula: str) -> list[Instruction]:
    if len(formula) > MOST_CHARACTERS:
        raise UserError(
            f"A formula can have at most {words.whole(MOST_CHARACTERS)} characters. Split it over several columns."
        )
    return _Parser(formula).whole()


class _Parser:
    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._ahead = [Token("end", "", len(formula), len(formula)), *reversed(tokens_of(formula))]
        self._program: list[Instruction] = []

    def whole(self) -> list[Instruction]:
        self._takes("=")
        if self._ahead[-1].kind == "end":
            raise Incomplete("Type a formula, such as weight / height ^ 2.")
        self._expression(0, 0)
        if self._ahead[-1].kind != "end":
            raise self._after_value()
        return self._program

    def _takes(self, symbol: str) -> bool:
        return self._ahead[-1].symbol == symbol and bool(self._ahead.pop())

    def _expression(self, weakest: int, depth: int) -> None:
        if depth > MOST_NESTING:
            raise UserError(f"The formula is nested more than {MOST_NESTING} deep. Split it over several columns.")
        self._operand(depth + 1)
        compared = False
        while (strength := _STRENGTH.get(self._ahead[-1].symbol, 0)) > weakest:
            # A spreadsheet would take 1 < x < 5, and give the wrong answer.
            if compared and strength == 1:
                raise self._fault("Compare two things at a time, as in AND(1 < x, x < 5).")
            compared, operator = strength == 1, self._ahead.pop().text
            self._expression(_SIGN_STRENGTH if operator == "^" else strength, depth + 1)
            self._program.append(Instruction("call", operator, 2))

    def _operand(self, depth: int) -> None:
        token = self._ahead[-1]
        if token.kind in ("number", "text", "column"):
            self._program.append(Instruction(token.kind, self._ahead.pop().text))  # type: ignore[arg-type]
        elif token.kind == "function":
            self._call(depth)
        elif self._takes("("):
            self._expression(0, depth)
            self._close()
        elif self._takes("-") or self._takes("+"):
            self._program.append(Instruction("number", "0"))
            self._expression(_SIGN_STRENGTH, depth)
            self._program.append(Instruction("call", token.text, 2))
        elif token.kind == "end":
            raise Incomplete("The formula stops short. Add a column, a number or a function at its end.")
        else:
            both = "Write AND(this, that)." if token.symbol == "&" else "Put a column, a number or a function there."
            raise self._fault(_ADVICE.get(token.text, both))

    def _call(self, depth: int) -> None:
        name, count = self._ahead.pop().text.upper(), 0
        self._takes("(")
        while self._takes(",") if count else self._ahead[-1].symbol != ")":
            self._expression(0, depth)
            count += 1
        self._close()
        self._program.append(Instruction("call", name, count))

    def _close(self) -> None:
        if self._ahead[-1].kind == "end":
            raise Incomplete("A bracket is still open. Close it with ).")
        if not self._takes(")"):
            raise self._after_value()

    def _after_value(self) -> UserError:
        token = self._ahead[-1]
        if token.text.upper() in ("AND", "OR"):
            return self._fault(f"Write {token.text.upper()}(this, that).")
        advice = {**_ADVICE, ")": "It closes no bracket, so remove it.", ",": "Write decimals with a point."}
        usual = "Put an operator such as * before it, or put a name with spaces in [brackets]."
        return self._fault(advice.get(token.text, usual))

    def _fault(self, advice: str) -> UserError:
        token = self._ahead[-1]
        found, before = self._formula[token.start : token.end][:40], self._formula[: token.start].strip()[-24:]
        where = f"after {words.quoted(before)}" if before else "at the start"
        return UserError(f"{words.quoted(found)} does not fit {where}. {advice}")
