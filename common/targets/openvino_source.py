"""Which TensorFlow ops a change to OpenVINO's source can reach. In doubt, it reaches them all."""

import contextlib
import functools
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from common.targets import cpp
from common.targets.cpp import Definition

TABLE = "src/frontends/tensorflow/src/op_table.cpp"
FRONTEND = ("src/frontends/tensorflow", "src/frontends/tensorflow_common")

# No part of these runs when a TensorFlow graph is converted, compiled or run.
_INERT = re.compile(
    r"(docs|samples|tests)/.*|src/.*/(tests|docs)/.*|.*\.(md|rst)"
    r"|src/frontends/(onnx|pytorch|paddle|jax)/(.*/)?src/op/.*"
)
# The code in these runs only when a translator calls it. The frontend's other code always runs.
_TRANSLATING = re.compile(
    r"src/frontends/tensorflow(_common)?/(src|include)/"
    r"(op/\w+|helper_ops/\w+|(tf_)?utils|(common_)?op_table)\.[ch]pp"
)
_PASS = re.compile(r"(src/common/transformations)/src/(.*)\.cpp")
_OWN_PASS = re.compile(r"src/frontends/\w+/src/(helper_transforms|transformations)/\w+\.cpp")
_VERSIONED = re.compile(r"\b(?:v|opset)\d+ :: (\w+)")  # a type of node, as in v1::Divide
_ROW = re.compile(r'\{ "([^"]+)" , (CreatorFunction \( [^{}";]* \)) \} ,?')


class UnplacedError(Exception):
    """The change may reach any op."""


@dataclass
class Reach:
    ops: set[str] = field(default_factory=set)  # TensorFlow's
    passes: set[str] = field(default_factory=set)


def checkout_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / TABLE).is_file()), None)


def is_inert(name: str) -> bool:
    return bool(_INERT.fullmatch(name))


class OpenVinoSource:
    def __init__(self, root: Path) -> None:
        self._root = root

    def reach(self, name: str, before: str | None) -> Reach:
        """Of a change to this file. With no text from `before` it, any part may have changed."""
        if _TRANSLATING.fullmatch(name):
            return Reach(self._through_translators(name, before))
        if _PASS.fullmatch(name):
            return self._through_passes(name, before)
        raise UnplacedError

    def _through_translators(self, name: str, before: str | None) -> set[str]:
        (old_rows, old), (rows, new) = _parsed(before or ""), _parsed(self._text(name))
        changed, is_translator = old ^ new, "/src/op/" in name
        if before is None or not all(each.names for each in changed):
            if not is_translator:
                raise UnplacedError
            changed = old | new
        ops = self._ops_using({name for each in changed for name in each.names})
        if is_translator and changed and not ops:
            raise UnplacedError
        return ops | {op for op, _ in old_rows ^ rows}

    def _through_passes(self, name: str, before: str | None) -> Reach:
        """A matcher starts at a node of a certain type, so a graph with none is safe from it."""
        texts = [self._text(name), before or ""]
        passes = set(re.findall(r"MATCHER_SCOPE\((\w+)", "\n".join(texts)))
        header = cpp.plain(self._text(_PASS.sub(r"\1/include/\2.hpp", name)))
        parts = [each for text in texts for each in cpp.definitions(text)]
        defined = {name for each in parts for name in each.names}
        if not (passes and header) or (defined - passes) & set(header.split()):
            raise UnplacedError  # it also has a pass over whole models, or a helper for others
        types = {found for each in parts for found in _root_types(each.text)}
        ops = self._ops_using(types) | self._ops_of(self._callers(self._sources_of(types))[0])
        if not ops:
            raise UnplacedError
        return Reach(ops, passes)

    def _sources_of(self, types: set[str]) -> set[str]:
        """The types of node that are converted or decomposed into these, in any number of steps."""
        sources = types.union(*(roots for roots, made in self._conversions if made & types))
        return types if sources == types else self._sources_of(sources)

    @functools.cached_property
    def _conversions(self) -> list[tuple[set[str], set[str]]]:
        """For each file, the types of node that it replaces, and those that it makes."""
        found = []
        for file in self._root.glob("src/common/transformations/src/*/op_conversions/*.cpp"):
            source, roots = file.read_text(errors="replace"), set()
            for each in cpp.definitions(source):
                with contextlib.suppress(UnplacedError):
                    roots |= _root_types(each.text)
            made = re.findall(r"(?:make_shared|new_node|make) < ([^<>]*) >", cpp.plain(source))
            found.append((roots, set(" ".join(made).split())))
        return found

    def _ops_using(self, names: Collection[str]) -> set[str]:
        """Those whose translators use one of these names, however indirectly."""
        reached, elsewhere = self._callers(names)
        for file in elsewhere:
            # A pass of the frontend's own finishes the stand-in nodes that some translators leave.
            stand_ins = self._stand_ins.intersection(cpp.plain(self._text(file)).split())
            if not (_OWN_PASS.fullmatch(file) and stand_ins):
                raise UnplacedError
            reached |= self._callers(stand_ins)[0]
        return self._ops_of(reached)

    def _ops_of(self, names: set[str]) -> set[str]:
        rows, _ = _parsed(self._text(TABLE))
        return {op for op, translator in rows if not names.isdisjoint(translator.split())}

    def _callers(self, names: Collection[str]) -> tuple[set[str], set[str]]:
        """These names with the translating code that uses them, and the other files that do."""
        reached, pending, elsewhere = set(names), list(names), set()
        while pending:
            for file, user in self._users.get(pending.pop(), ()):
                if user.names and _TRANSLATING.fullmatch(file):
                    pending += user.names - reached
                    reached |= user.names
                else:
                    elsewhere.add(file)
        return reached, elsewhere

    @functools.cached_property
    def _stand_ins(self) -> set[str]:
        texts = (self._text(name) for name in self._frontend_files() if "/helper_ops/" in name)
        return {name for text in texts for name in re.findall(r"^class (\w+) :", text, re.M)}

    @functools.cached_property
    def _users(self) -> dict[str, list[tuple[str, Definition]]]:
        users: dict[str, list[tuple[str, Definition]]] = {}
        for name in self._frontend_files():
            for definition in _parsed(self._text(name))[1]:
                for used in definition.uses:
                    users.setdefault(used, []).append((name, definition))
        return users

    def _frontend_files(self) -> Iterable[str]:
        files = (file for top in FRONTEND for file in (self._root / top).rglob("*.[ch]pp"))
        names = (file.relative_to(self._root).as_posix() for file in files)
        return (name for name in names if not is_inert(name))

    def _text(self, name: str) -> str:
        path = self._root / name
        return path.read_text(errors="replace") if path.is_file() else ""


def _parsed(source: str) -> tuple[set[tuple[str, str]], set[Definition]]:
    """The rows of the table of translators, and all that is left."""
    if "CreatorFunction" not in source:
        return set(), cpp.definitions(source)
    text = "\n".join(sorted(each.text for each in cpp.definitions(source)))
    return set(_ROW.findall(text)), cpp.definitions(_ROW.sub("", text))


def _root_types(text: str) -> set[str]:
    """The types of node at which the file's matchers start."""
    pending = re.findall(r"\bMatcher > \( (\w+) [,)]", text)
    sunk_through = re.findall(r"create_pattern < ([^<>]*) >", text)  # in transpose sinking
    types = {found for listed in sunk_through for found in _types_in(listed)}
    if len(pending) + len(sunk_through) < max(map(text.count, ["MATCHER_SCOPE", "Matcher > ("])):
        raise UnplacedError
    for variable in pending:  # which grows
        values = re.findall(rf"\b{variable} = ([^;]*);", text)
        for value in values or [""]:
            made = re.match(r"[\w: ]*(?:wrap_type|make_shared) < ([^<>]*) > (.*)", value)
            if made and made[1].split()[-1] == "Or" and "{" in made[2]:
                either = made[2].partition("{")[2].partition("}")[0].split(",")
                pending += {re.escape(each.strip()) for each in either} - set(pending)
            else:
                types.update(_types_in(made[1] if made else ""))
    return types


def _types_in(listed: str) -> list[str]:
    """Raises for a base class or a template's parameter, which may stand for any type."""
    if len(named := _VERSIONED.findall(listed)) <= listed.count(","):
        raise UnplacedError
    return named
