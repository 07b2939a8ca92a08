"""uv installs from wherever pip would. The mirror is a folder, and uv is kept off the network."""

import base64
import functools
import http.server
import os
import sys
import threading
import zipfile

import pytest
from helpers import write

from common.core.errors import MachineError
from common.sessions import environments

PLACES = ["xdg/pip/pip.conf", ".pip/pip.conf", ".config/pip/pip.conf", "venv/pip.conf", "named"]


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Of the machine's own settings, only /etc/pip.conf is left."""
    for name in list(os.environ):
        if name.startswith(("PIP_", "UV_", "XDG_")) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    variables = {"HOME": tmp_path, "XDG_CONFIG_DIRS": tmp_path / "xdg", "UV_OFFLINE": 1}
    for name, value in {**variables, "UV_NO_CACHE": 1}.items():
        monkeypatch.setenv(name, str(value))
    write(tmp_path / "xdg/uv/uv.toml", "")  # uv then leaves /etc/uv alone
    monkeypatch.setattr(sys, "prefix", str(tmp_path / "venv"))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def index(home, version):
    """An index of one package, whose version tells which index was used."""
    folder = home / f"index-{version}"
    name = f"toy-{version}-py3-none-any.whl"
    write(folder / "toy/index.html", f'<a href="{name}"></a>')
    files = {
        "METADATA": f"Metadata-Version: 2.1\nName: toy\nVersion: {version}\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    with zipfile.ZipFile(folder / "toy" / name, "w") as wheel:
        for file, text in files.items():
            wheel.writestr(f"toy-{version}.dist-info/{file}", text)
    return folder


def installed(home, wanted="toy"):
    environments.uv("pip", "install", "--python", sys.executable, "--target", home / "site", wanted)
    return next(home.glob("site/toy-*")).stem.removeprefix("toy-")


@pytest.mark.parametrize("last", range(len(PLACES)), ids=PLACES)
def test_each_place_of_pip_conf_outranks_those_before_it(home, monkeypatch, last):
    for version, place in enumerate(PLACES[: last + 1]):
        write(home / place, f"[install]\r\nIndex_URL = {index(home, version).as_uri()}\r\n")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(home / "named"))
    assert installed(home) == str(last)


def test_a_variable_outranks_the_files(home, monkeypatch):
    write(home / ".pip/pip.conf", f"[global]\nindex-url = {index(home, 2).as_uri()}\n")
    monkeypatch.setenv("PIP_INDEX_URL", index(home, 1).as_uri())
    assert installed(home) == "1"


def test_a_version_is_looked_for_in_every_index(home):
    first, *extra = (index(home, version).as_uri() for version in (1, 2, 3))
    settings = f"[global]\nindex-url = {first}\nextra-index-url =\n  {extra[0]}\n  {extra[1]}\n"
    write(home / "venv/pip.conf", settings)
    assert installed(home, "toy==3") == "3"


def test_a_folder_of_wheels_and_no_index(home, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", index(home, 2).as_uri())
    monkeypatch.setenv("PIP_NO_INDEX", "yes")
    monkeypatch.setenv("PIP_FIND_LINKS", f"{home / 'absent'} {index(home, 1) / 'toy'}")
    assert installed(home) == "1"


@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("UV_INDEX_URL", "{}"),
        ("uv.toml", '[[index]]\nurl = "{}"\ndefault = true'),
        ("pyproject.toml", '[tool.uv.pip]\nindex-url = "{}"'),
        (".config/uv/uv.toml", 'index-url = "{}"'),
    ],
)
def test_the_settings_of_uv_win(home, monkeypatch, place, text):
    for name in ("PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL"):
        monkeypatch.setenv(name, index(home, 2).as_uri())
    own = text.format(index(home, 1).as_uri())
    monkeypatch.setenv(place, own) if place.isupper() else write(home / place, own)
    assert installed(home) == "1"


class Guarded(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        right = f"Basic {base64.b64encode(b'me:s3cret').decode()}"
        super().do_GET() if self.headers["Authorization"] == right else self.send_error(401)


@pytest.fixture
def address(home, monkeypatch):
    """Of a server that asks for a password."""
    handler = functools.partial(Guarded, directory=index(home, 1))
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"127.0.0.1:{server.server_port}"
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("HTTPS_PROXY", f"http://{address}")  # where any other request would end
        monkeypatch.delenv("UV_OFFLINE")
        yield address
        server.shutdown()


def test_a_mirror_with_a_password(home, address, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://me:s3cret@{address}/")
    assert installed(home) == "1"


@pytest.mark.parametrize("login", ["me:hush", "hush", "me:hush/hush"])
def test_no_error_shows_the_credentials(home, address, monkeypatch, login):
    monkeypatch.setenv("PIP_INDEX_URL", f"http://{login}@{address}/")
    with pytest.raises(MachineError) as caught:
        installed(home)
    assert ("hush" in str(caught.value), address in str(caught.value)) == (False, True)


def test_a_damaged_pip_conf_is_named_and_not_quoted(home):
    write(home / ".pip/pip.conf", "index-url = http://me:hush@127.0.0.1/")
    with pytest.raises(MachineError, match=r"pip's settings. Correct .*pip.conf\.$") as caught:
        installed(home)
    assert "hush" not in str(caught.value)
