"""nox -s bisect: the search, the row of builds, and a whole run on real OpenVINO."""

import itertools
import shutil
import zipfile

import pytest
from helpers import BIN, ROOT, planted, write

from common.core.errors import UsageError
from common.sessions import bisect, environments, halving, launch, releases
from common.sessions.builds import Build
from common.sessions.request import Request

CASE = "matmul-float32-6x1-kind_rank2-columns_5"
FAULT = planted("matmul:one_per_cent")


def search(outcomes, every=False):
    """A letter is a release's outcome, and a dash one that will not install."""
    tried = []

    def outcome_of(place):
        tried.append(place)
        return None if outcomes[place] == "-" else outcomes[place]

    found = halving.changes(range(len(outcomes)), outcome_of, every)
    assert len(tried) == len(set(tried))
    return [(change.last, change.first, list(change.untried)) for change in found], tried


def wheel(folder, version, tags="py3-none-any"):
    path = write(folder / f"openvino-{version}-{tags}.whl", "")
    with zipfile.ZipFile(path, "w") as archive:
        about = f"Metadata-Version: 2.1\nName: openvino\nVersion: {version}\n"
        archive.writestr(f"openvino-{version}.dist-info/METADATA", about)
    return path


def test_one_change_is_found_in_few_tries():
    for first in range(1, 16):
        found, tried = search("a" * first + "b" * (16 - first))
        assert found == [(first - 1, first, [])]
        assert len(tried) <= 6


def test_whichever_releases_will_not_install_the_answer_holds_the_change():
    for usable in itertools.product([True, False], repeat=6):
        outcomes = "".join(x if use else "-" for x, use in zip("aaabbb", usable, strict=True))
        last, first = outcomes.rfind("a"), outcomes.find("b")
        expected = [] if -1 in (last, first) else [(last, first, list(range(last + 1, first)))]
        assert search(outcomes)[0] == expected


def test_only_every_finds_a_change_that_was_undone():
    assert search("aabaa") == ([], [0, 4])
    assert search("aabaa", every=True)[0] == [(1, 2, []), (2, 3, [])]


def test_wheels_are_ordered_by_version_and_build_number(tmp_path):
    for version in ("2025.10.0", "2025.2.0-100", "2025.2.0-99"):
        wheel(tmp_path, version)
    wheel(tmp_path, "2025.3.0", "cp27-cp27m-win32")
    wheel(tmp_path / "alone", "2025.1.0")
    row = releases.in_folder(str(tmp_path))
    assert [release.name.removesuffix("-py3-none-any.whl") for release in row] == [
        "alone/openvino-2025.1.0", "openvino-2025.2.0-99", "openvino-2025.2.0-100",
        "openvino-2025.10.0",
    ]  # fmt: skip
    assert row[0].openvino == str(tmp_path / "alone")
    assert releases.in_folder(str(tmp_path), releases.span("2025.9", "2025.2")) == row[1:3]


def test_the_published_releases_come_from_the_index(tmp_path, monkeypatch):
    yanked = ["2025.2.0", "2025.2.1", "2025.2.2", "2025.4.1"]
    versions = ["2024.6.0", "2025.0.0", "2025.1.0.dev1", "2025.1.0rc1", "2025.1.0", *yanked]
    links = (
        f'<a href="{wheel(tmp_path / "openvino", v).name}" {"data-yanked" * (v in yanked)}></a>'
        for v in [*versions, "2026.0.0"]
    )
    write(tmp_path / "openvino/index.html", "".join(links))
    monkeypatch.setenv("UV_DEFAULT_INDEX", tmp_path.as_uri())
    monkeypatch.setenv("UV_OFFLINE", "1")
    monkeypatch.setenv("UV_NO_CACHE", "1")
    row = releases.published(releases.span("2025.0.0", "2025.4.1"))
    assert [release.name for release in row] == versions[1:]
    assert [Build.parse(release.openvino).name for release in row] == versions[1:]
    with pytest.raises(UsageError, match=r"no OpenVINO 2025\.3\.0\..* 2025\.0\.0, .*2025\.2\.2\."):
        releases.published(releases.span("2025.0.0", "2025.3.0"))


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("", "Name a failure's folder or a case"),
        ("no/such/folder 2025.0.0 2026.5.1", "neither a case's id nor a folder"),
        (f"{CASE} 2025.0.0 newest", "must both be release numbers"),
        (f"{CASE} 2025.0.0", "no folder of wheels"),
        (f"{CASE} 2025.0.0 2026.5.1 --tier nightly", "bisect has no --tier"),
        (f"{CASE} 2025.0.0 2026.5.1 --frontend legacy", "ended with 2024.6.0"),
    ],
)
def test_a_mistake_is_named_before_anything_is_installed(typed, said):
    with pytest.raises(UsageError, match=said):
        bisect.run(Request.parse(typed.split()))


def test_a_whole_search_passes_over_a_wheel_that_will_not_install(space, monkeypatch, capsys):
    """The first and last builds are the installed OpenVINO, one of them with a planted fault."""
    done = space.run("test", "matmul", "--case", CASE, env=FAULT)
    folder = done.out / "cpu-fp32-new" / done.cases()[CASE]["folder"]
    old, damaged, new = (wheel(space.folder / "wheels", f"2030.{n}.0") for n in range(3))
    damaged.write_text("cut short")
    install, faulty = launch.prepare, None

    def prepare(request, cell):
        if request.openvino == str(damaged):
            return install(request, cell)
        return BIN / "layercheck", space.variables(FAULT if request.openvino == str(faulty) else {})

    monkeypatch.setattr(launch, "prepare", prepare)
    shutil.copy(ROOT / "pyproject.toml", space.folder)
    monkeypatch.setattr(environments, "ROOT", space.folder)  # so that .nox/ is made there
    monkeypatch.chdir(space.folder)
    for subject, faulty, word in [(str(folder), old, "Fixed"), (CASE, new, "Broken")]:  # noqa: B007
        bisect.run(Request.parse([subject, "wheels"]))
        said = capsys.readouterr().out
        assert f"{damaged.name}: passed over. Cannot install" in said
        assert f"{word} in {new.name}, or in {damaged.name}, which could not be tried." in said
