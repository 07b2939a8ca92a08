"""Enough of C++ to tell what a file defines, and which names each definition uses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\#[ \t]*(?:include|pragma)[^\n]*"""
    r"""|("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\#(?:\\\r?\n|[^\n])*|\w+|::|\S)""",
    re.DOTALL,
)
_CALLED = re.compile(r"(?:(\w+) :: )?(\w+) (?:<[^()]*> )?\(")
_TYPE = re.compile(r"^(?:template <.*?> )?(?:class|struct|enum) ([\w ]+)")
_VARIABLE = re.compile(r"^(?!using )[^(=]*?(\w+) (?:\[.*\] )?[={;]")


@dataclass(frozen=True)
class Definition:
    """A function, class or variable outside any other, or a declaration of one."""

    names: frozenset[str]  # none for what may bear on the whole file, such as `using` or a macro
    uses: frozenset[str]
    text: str


def plain(source: str) -> str:
    """Its tokens with a space between them, and without comments and includes."""
    return " ".join(_tokens(source))


def definitions(source: str) -> set[Definition]:
    return {_definition(head, tokens) for head, tokens in _statements(_tokens(source))}


def _tokens(source: str) -> list[str]:
    return [token for token in _TOKEN.findall(source) if token]


def _statements(tokens: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Those that lie in no brackets but a namespace's. The head lacks what its own hold."""
    head, whole, depth = list[str](), list[str](), 0
    for token in tokens:
        if not whole and token in ("}", ";"):
            continue
        depth -= token in (")", "}")
        whole.append(token)
        head += [token] * (depth == 0)
        depth += token in ("(", "{")
        if token == "{" and whole[0] == "namespace":
            head, whole, depth = [], [], 0
        elif depth <= 0 and (token in (";", "}") or whole[0].startswith("#")):
            yield head, whole
            head, whole, depth = [], [], 0
    if whole:
        yield [], whole


def _definition(head: list[str], tokens: list[str]) -> Definition:
    start, text = " ".join(head), " ".join(tokens)
    names = {name for called in _CALLED.findall(start) for name in called if name}
    names.update(*(found.split() for found in _TYPE.findall(start) + _VARIABLE.findall(start)))
    if start.startswith(("#", "using ", "typedef ", "namespace ")):
        names = set()
    is_declaration = start.endswith("( ) ;") and "=" not in tokens
    uses = () if is_declaration else re.findall(r"\w+", re.sub(r'"(?:\\.|[^"\\])*"', "", text))
    return Definition(frozenset(names), frozenset(uses), text)
