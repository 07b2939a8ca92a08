"""In a TFLite file that `fix` has edited: the custom op that stands for a repair or a fence.

Its name holds what it is, so the converter needs nothing but the file.
"""

import re
from typing import Any

import msgspec

from common.core.reference import PackageName

_PREFIX = "LayercheckStandIn_"
_NAME = re.compile(_PREFIX.encode() + rb"[0-9a-f]+")


class StandIn(msgspec.Struct, frozen=True):
    name: str  # of the node
    function: str  # in a package's tflite_repairs.py, or else "fence" or "copy"
    package: PackageName | None = None  # a name alone, since a file never leads to code of its own
    options: dict[str, Any] = {}
    branches: dict[str, str] = {}  # for each parameter that takes one, the path of a file

    @property
    def op(self) -> str:
        return _PREFIX + msgspec.json.encode(self).hex()


def stand_ins(content: bytes) -> list[StandIn]:
    names = (name.decode().removeprefix(_PREFIX) for name in _NAME.findall(content))
    return [msgspec.json.decode(bytes.fromhex(name), type=StandIn) for name in names]
