"""Grouping failures by cause: what went wrong, and the words that shrinking could not remove."""

import re
from dataclasses import dataclass

from common.core.data import COMPLEX, FLOATS, INTEGERS
from common.core.verdict import Finding

_FAMILIES = {t: "int64" if "64" in t else "integer" for t in INTEGERS} | dict.fromkeys(
    COMPLEX, "complex"
)
_FAMILIES |= {dtype: dtype for dtype in FLOATS}


@dataclass(frozen=True)
class Symptom:
    signatures: frozenset[tuple[str, ...]]
    traits: frozenset[str]

    def explains(self, case_id: str, finding: Finding) -> bool:
        """An error's text tells its cause. A wrong answer or a crash needs the same traits too."""
        return finding.signature in self.signatures and (
            finding.check == "error" or self.traits <= traits(case_id)
        )


def traits(case_id: str) -> frozenset[str]:
    """The words of an id, without shapes or the number in `axis2`, and related types as one."""
    words = (word for word in case_id.split("-") if not re.fullmatch(r"[\dx]+|scalars?", word))
    return frozenset(_FAMILIES.get(word) or re.sub(r"^(\D+)\d+$", r"\1", word) for word in words)
