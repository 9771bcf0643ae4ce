"""Appell's printed formulas, as SymPy expressions and as mathematics for a notebook."""

import re
from typing import Any

from .errors import optional

_TOKEN = re.compile(r"\d+\.?\d*(?:[eE][-+]?\d+)?|<=|[-+*/^(),<]|(?:[^\s()+\-*/^,<\[\]]|\[[^\]]*\])+")
_SAME = {"sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh", "exp", "log", "sqrt", "sign"}
_FUNCTIONS = {name: name for name in _SAME} | {"floor": "floor", "abs": "Abs", "min": "Min", "max": "Max"}


class Converter:
    """Parses for itself, so that no name of a model is taken for one of SymPy's or Python's, and nothing is run."""

    def __init__(self, definitions: list[list[Any]], functions: dict[str, list[str]]) -> None:
        """`functions` has the variables of each `function` of the model, and none for each table."""
        self._functions = functions
        self._sympy = optional("sympy")
        self._known = {"pi": self._sympy.pi}
        self._tokens: list[str] = []
        for name, value in definitions:
            self._known[name] = self(value)

    def __call__(self, value: Any) -> Any:
        """An expression, or a Matrix for a list or a list of lists."""
        if isinstance(value, dict):
            return {key: self(each) for key, each in value.items()}
        if isinstance(value, list):
            return self._sympy.Matrix([[*map(self, row)] if isinstance(row, list) else [self(row)] for row in value])
        self._tokens = ["", *reversed(_TOKEN.findall(str(value)))]
        result = self._comparison()
        self._expect("")
        return result

    def _takes(self, *tokens: str) -> str:
        return self._tokens.pop() if self._tokens[-1] in tokens else ""

    def _expect(self, token: str) -> None:
        if (found := self._tokens.pop()) != token:
            raise ValueError(f"cannot convert a formula to SymPy: '{found}' stands where '{token}' should")

    def _comparison(self) -> Any:
        left = self._sum()
        sign = self._takes("<", "<=")
        return self._sympy.Rel(left, self._sum(), sign) if sign else left

    def _sum(self) -> Any:
        terms = [self._product()]
        while sign := self._takes("+", "-"):
            terms.append(self._product() if sign == "+" else -self._product())
        return self._sympy.Add(*terms)

    def _product(self) -> Any:
        factors = [self._power()]
        while sign := self._takes("*", "/"):
            factors.append(self._power() if sign == "*" else 1 / self._power())
        return self._sympy.Mul(*factors)

    def _power(self) -> Any:
        if self._takes("-"):
            return -self._power()
        base = self._atom()
        return base ** self._power() if self._takes("^") else base

    def _atom(self) -> Any:
        token = self._tokens.pop()
        if token == "(":
            inner = self._sum()
            self._expect(")")
            return inner
        if token[0].isdigit():
            return self._sympy.Rational(token)
        if not self._takes("("):
            return self._known[token] if token in self._known else self._sympy.Symbol(token, real=True)
        arguments = [self._comparison()]
        while self._takes(","):
            arguments.append(self._comparison())
        self._expect(")")
        return self._call(token, arguments)

    def _call(self, name: str, arguments: list[Any]) -> Any:
        sympy = self._sympy
        if name in _FUNCTIONS and name not in self._functions:
            return getattr(sympy, _FUNCTIONS[name])(*arguments)
        if name == "if":
            return sympy.Piecewise((arguments[1], arguments[0]), (arguments[2], True))
        if name == "integral":
            return sympy.Integral(arguments[3], tuple(arguments[:3]))
        function, *by = name.rstrip("'").split(".")
        if variables := self._functions.get(function):
            return self._derivative(function, arguments, [by.count(x) + name.count("'") for x in variables])
        return self._derivative(name, arguments[:1], arguments[1:] or [0])

    def _derivative(self, name: str, arguments: list[Any], orders: list[int]) -> Any:
        """Of an undefined function, to these orders in its variables."""
        variables = [self._sympy.Dummy("x") for _ in arguments]
        derivative = self._sympy.Function(name)(*variables).diff(*zip(variables, orders, strict=True))
        return derivative.subs(list(zip(variables, arguments, strict=True)))


def display_math(document: str) -> str:
    """The body of a LaTeX document as one display, which MathJax and KaTeX both take."""
    rows = []
    for title, block in re.findall(r"(?ms)^\\noindent ([^\n]*)|\\begin\{align\*\}(.*?)\\end\{align\*\}", document):
        pieces = enumerate(re.split(r"(?<!\\)\$", title))
        rows.append(block.strip() or "&" + "".join(text if i % 2 else rf"\text{{{text}}}" for i, text in pieces))
    return "$$\\begin{aligned}\n" + " \\\\\n".join(rows) + "\n\\end{aligned}$$"
