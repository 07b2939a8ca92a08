"""Cached verdicts: a green target is not run again while its key holds."""

import sys
from collections.abc import Callable

import msgspec

from common.core.cell import Cell
from common.core.environment import Machine
from common.core.verdict import Verdict
from common.targets import keys
from common.targets.cache import Cache
from common.targets.workspace import Target


class _Described(msgspec.Struct):
    machine: Machine
    libraries: str  # their digest when the machine was described


class VerdictCache:
    def __init__(
        self, cache: Cache, cell: Cell, request: object, describe: Callable[[], Machine]
    ) -> None:
        """`request` is all that selects or judges cases: the tier, seed, -k and so on."""
        self._cache, self._cell, self._request = cache, cell, request
        self._harness, self._installed = keys.harness(), self._read_installed()
        self.machine, self._libraries = self._describe(describe)
        self.build_key = keys.digest(self._installed, self._libraries)
        self._keys: dict[Target, str] = {}
        self._expected: dict[Target, object] = {}

    def get(
        self, target: Target, sources: keys.SourceDigests | None = None, expected: object = None
    ) -> list[Verdict] | None:
        """`expected` is what a file of expectations says of this target's cases."""
        self._expected[target] = expected
        self._keys[target] = self._key(target, sources or keys.verdict_sources(target))
        verdicts = self._cache.read("verdicts", self._keys[target], list[Verdict])
        if verdicts is None:
            return None
        return [msgspec.structs.replace(verdict, cached=True) for verdict in verdicts]

    def put(self, finished: dict[Target, list[Verdict]]) -> None:
        """Keeps green targets, unless something that they depend on changed while they ran."""
        libraries = keys.native_files(self._cache, self.machine.libraries)
        now = (keys.harness(), self._read_installed(), libraries)
        steady = now == (self._harness, self._installed, self._libraries)
        for target, verdicts in finished.items():
            key = self._keys[target]
            # Whether a test skips itself may turn on anything at all, which no key can hold.
            trusted = all(v.green and (v.checked or v.unsupported) for v in verdicts)
            if steady and trusted and key == self._key(target, keys.verdict_sources(target)):
                self._cache.write("verdicts", key, verdicts)
            else:  # a failure under --no-cache also takes back an earlier green
                self._cache.forget("verdicts", key)

    def _key(self, target: Target, sources: keys.SourceDigests) -> str:
        where = (self._harness, self.build_key, self.machine.environment)
        return keys.digest(sources, self._cell, self._request, self._expected[target], where)

    def _read_installed(self) -> str:
        return keys.digest(keys.tensorflow_side(self._cache), keys.openvino_side(self._cache))

    def _describe(self, describe: Callable[[], Machine]) -> tuple[Machine, str]:
        """Asking takes a second, so a CPU's answer is kept. A GPU can come and go unseen."""
        key = keys.digest(self._installed, self._cell, sys.prefix, self._harness)
        kept = self._cache.read("machines", key, _Described) if self._cell.device == "CPU" else None
        if not kept or kept.libraries != keys.native_files(self._cache, kept.machine.libraries):
            machine = describe()
            kept = _Described(machine, keys.native_files(self._cache, machine.libraries))
            self._cache.write("machines", key, kept)
        return kept.machine, kept.libraries
