"""Reading typed TOML and JSON, and writing files so that no reader sees half of one."""

import codecs
import os
from collections.abc import Callable, Container, Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from common.core.errors import BuildError, LayercheckError, UsageError

T = TypeVar("T")

SCHEMA = 1  # the version of every stored format
MAX_TOML_BYTES = 1 << 20
MAX_JSON_BYTES = 256 << 20


def write_atomically(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, value: object) -> None:
    write_atomically(path, msgspec.json.format(msgspec.json.encode(value), indent=1) + b"\n")


def read_json(
    path: Path,
    shape: type[T],
    refusal: type[LayercheckError] = UsageError,
    fix: str = "Delete it, and make or fetch it again",
) -> T:
    try:
        text = _read(path, MAX_JSON_BYTES, refusal).removeprefix(codecs.BOM_UTF8)
        return _convert(path, msgspec.json.decode(text), shape, refusal)
    except (ValueError, RecursionError) as error:
        raise refusal(f"{path} is damaged: {error}. {fix}.") from None


def read_toml(
    path: Path, shape: type[T], any_case: Container[str] = (), prepare: Callable[[Any], Any] = dict
) -> T:
    """`any_case` names the keys whose values are keywords, which may be typed in capitals.

    `prepare` may change the tables before their shape is checked.
    """

    def folded(value: object, key: str = "") -> object:
        if isinstance(value, dict):
            return {name: folded(item, name) for name, item in value.items()}
        if isinstance(value, list):
            return [folded(item, key) for item in value]
        return value.lower() if isinstance(value, str) and key in any_case else value

    try:
        document = msgspec.toml.decode(_read(path, MAX_TOML_BYTES, BuildError).decode("utf-8-sig"))
        return _convert(path, prepare(folded(document)), shape, BuildError)
    except UnicodeDecodeError:
        raise BuildError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise BuildError(
            f"{path}: {error}. Correct the file; docs/adding-an-op.md gives its format."
        ) from None


def flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads `x.rank = 2` as a table inside a table."""
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _read(path: Path, limit: int, refusal: type[LayercheckError]) -> bytes:
    if not path.is_file():
        raise refusal(f"{path} is missing.")
    if path.stat().st_size > limit:
        raise refusal(f"{path} is larger than the limit of {limit >> 20} MiB.")
    return path.read_bytes()


def _convert(path: Path, document: object, shape: type[T], refusal: type[LayercheckError]) -> T:
    schema = document.get("schema") if isinstance(document, dict) else None
    if isinstance(schema, int) and schema > SCHEMA:
        raise refusal(
            f"{path} has format {schema}, newer than this layercheck reads ({SCHEMA}). "
            "Upgrade layercheck."
        )
    return msgspec.convert(document, shape)
