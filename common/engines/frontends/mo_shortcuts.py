"""Spares Model Optimizer the searches whose result is already known.

No pass is left out, so the IR is the same. They rest on its last release, which will not change.
"""

import functools
from collections.abc import Callable
from typing import Any

from openvino.tools.mo.front.tf.register_custom_ops import get_front_classes
from openvino.tools.mo.middle import pattern_match
from openvino.tools.mo.utils import class_registration, import_extensions
from openvino.tools.mo.utils.version import VersionChecker

_search_for_pattern = pattern_match.find_pattern_matches


def take() -> None:
    _find_passes_once()
    # These start Python anew, and each fork of the worker would do so again.
    VersionChecker().check_runtime_dependencies()
    VersionChecker().get_ie_simplified_version()
    pattern_match.find_pattern_matches = _find_pattern_matches
    pattern_match.for_each_sub_graph = _for_each_body


def _find_passes_once() -> None:
    import_extensions.load_dirs("tf", [import_extensions.default_path()], get_front_classes)
    import_extensions.load_dirs = lambda *_: None
    in_order = functools.cache(class_registration.get_replacers_order)
    class_registration.get_replacers_order = lambda kinds: in_order(tuple(kinds))


def _find_pattern_matches(graph: Any, nodes: list[Any], *rest: Any, **named: Any) -> Any:
    """A pattern that names an op or a type cannot match a graph that has no such node."""
    wanted = (node[1] for node in nodes if isinstance(node, tuple))
    words = ((key, attrs.get(key)) for attrs in wanted for key in ("op", "type"))
    for key, word in words:
        if isinstance(word, str) and all(own.get(key) != word for own in graph.nodes.values()):
            return iter(())
    return _search_for_pattern(graph, nodes, *rest, **named)


def _for_each_body(graph: Any, action: Callable[[Any], object]) -> None:
    """It runs three times for each pass, and would wrap every node in an object to look at it."""
    for _, attrs in graph.nodes.items():
        for name in attrs.get("sub_graphs") or ():
            action(attrs[name])
