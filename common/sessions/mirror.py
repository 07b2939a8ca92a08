"""uv reads none of pip's settings. This hands it those that say where packages come from."""

import configparser
import contextlib
import os
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from common.core.errors import MachineError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib  # which Nox brings

# For each of pip's settings, the variable that tells uv, and uv's other ways of saying the same.
_IN_UV = {
    "index-url": ("UV_DEFAULT_INDEX",),
    "extra-index-url": ("UV_INDEX", "UV_EXTRA_INDEX_URL", "index", "extra-index-url"),
    "find-links": ("UV_FIND_LINKS", "find-links"),
    "index-strategy": ("UV_INDEX_STRATEGY", "index-strategy"),
    "trusted-host": ("UV_INSECURE_HOST", "allow-insecure-host"),
    "cert": ("SSL_CERT_FILE", "SSL_CERT_DIR"),
    "client-cert": ("SSL_CLIENT_CERT",),
    "proxy": ("ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "https-proxy"),
    "keyring-provider": ("UV_KEYRING_PROVIDER", "keyring-provider"),
}
_TRUE = ("y", "yes", "t", "true", "on", "1")
_OWN_INDEX = {"UV_DEFAULT_INDEX", "UV_INDEX_URL", "index-url", "no-index", "default"}


@dataclass(frozen=True)
class Mirror:
    """Addresses go in variables, since any user of the machine can read a command line."""

    variables: dict[str, str] = field(default_factory=dict)
    no_index: bool = False

    def hide_credentials(self, text: str) -> str:
        for address in (word for value in self.variables.values() for word in value.split()):
            for secret in re.findall(r"^(?:\w+://)?([^/].*)@|\?(.+)", address):
                text = text.replace("".join(secret), "****")
        return re.sub(r"(?<=://)[^\s/]*@", "****@", text)


def from_pip() -> Mirror:
    """What uv is told itself wins. If that is an index, pip's settings are for another one."""
    own = _uv_settings()
    if own & _OWN_INDEX:
        return Mirror()
    pip = _pip_settings()
    no_index = pip.get("no-index", "").lower() in _TRUE
    if "extra-index-url" in pip and own.isdisjoint(_IN_UV["extra-index-url"]):
        pip["index-strategy"] = "unsafe-best-match"  # as pip does, it then looks in every index
    variables = {
        ways[0]: value
        for name, ways in _IN_UV.items()
        if own.isdisjoint(ways) and (value := _for_uv(name, pip.get(name, "")))
    }
    if Path(variables.get("SSL_CERT_FILE", os.devnull)).is_dir():
        variables["SSL_CERT_DIR"] = variables.pop("SSL_CERT_FILE")
    return Mirror(variables, no_index)


def _for_uv(name: str, value: str) -> str:
    if name in ("find-links", "extra-index-url"):  # pip passes over a missing folder; uv may stop
        places = filter(_may_exist, map(os.path.expanduser, value.split()))
        return ("," if name == "find-links" else " ").join(places)
    if name == "keyring-provider":  # pip's other choices import it into pip's own process
        return value if value == "subprocess" else ""
    return os.path.expanduser(" ".join(value.split()))


def _may_exist(place: str) -> bool:
    if place.startswith("file:"):
        return Path(unquote(urlsplit(place).path)).exists()
    return "://" in place or Path(place).exists()


def _pip_settings() -> dict[str, str]:
    """In pip's order: variables over [install] over [global], and a later file over an earlier."""
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}, "variables": {}}
    for path in _pip_files():
        parser = configparser.RawConfigParser()
        try:
            parser.read(path)
        except (configparser.Error, UnicodeError):  # its message would quote a line
            raise MachineError(f"Cannot read pip's settings. Correct {path}.") from None
        for section in filter(parser.has_section, ["global", "install"]):
            sections[section] |= {_option(key): value for key, value in parser.items(section)}
    sections["variables"] = {
        _option(key[4:]): value for key, value in os.environ.items() if key.startswith("PIP_")
    }
    return {key: value for each in sections.values() for key, value in each.items() if value}


def _option(key: str) -> str:
    name = key.lower().replace("_", "-").removeprefix("--")
    return "index-url" if name == "pypi-url" else name


def _pip_files() -> Iterator[Path]:
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return
    yield from (folder / "pip/pip.conf" for folder in _system_folders())
    yield Path("/etc/pip.conf")
    if not (named and Path(named).exists()):
        yield from (Path.home() / ".pip/pip.conf", _user_folder() / "pip/pip.conf")
    yield Path(sys.prefix, "pip.conf")
    if named:
        yield Path(named)


def _uv_settings() -> set[str]:
    """The names of the variables that are set, and of the keys in uv's files."""
    names = {name for name, value in os.environ.items() if value}
    for table in _uv_tables():
        parts = (table, table.get("pip"), *table.get("index", ()))
        for part in (part for part in parts if isinstance(part, dict)):
            names |= {key for key, value in part.items() if value}
    return names


def _uv_tables() -> list[dict[str, Any]]:
    """The nearest project's, the user's and the system's."""
    if named := os.environ.get("UV_CONFIG_FILE"):
        return _first_table([Path(named)])
    if os.environ.get("UV_NO_CONFIG", "").lower() in _TRUE:
        return []
    folders = [Path.cwd(), *Path.cwd().parents]
    nearby = [folder / name for folder in folders for name in ("uv.toml", "pyproject.toml")]
    system = [folder / "uv/uv.toml" for folder in [*_system_folders(), Path("/etc")]]
    user = [_user_folder() / "uv/uv.toml"]
    return [*_first_table(nearby), *_first_table(user), *_first_table(system)]


def _first_table(paths: list[Path]) -> list[dict[str, Any]]:
    for path in paths:
        with contextlib.suppress(OSError, ValueError, KeyError):  # uv says what is wrong with one
            document = tomllib.loads(path.read_text(encoding="utf-8"))
            return [document["tool"]["uv"] if path.name == "pyproject.toml" else document]
    return []


def _user_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _system_folders() -> list[Path]:
    return list(map(Path, (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)))
