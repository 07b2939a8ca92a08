"""Outside the checkout: a wheel, run on the OpenVINO and TensorFlow of another environment."""

import re
import sysconfig

from helpers import BIN, OPS, PATTERNS, ROOT, write


def test_the_wheel_runs_its_ops_in_an_empty_folder(space, tmp_path_factory):
    place = tmp_path_factory.mktemp("installed")
    for command in (
        ["build", "--wheel", "--out-dir", place, ROOT],
        ["venv", "-p", BIN / "python", place / "env"],
    ):
        assert space.call(BIN / "uv", *command).code == 0
    (wheel,) = place.glob("*.whl")
    assert (
        space.call(BIN / "uv", "pip", "install", "-p", place / "env", "--no-deps", wheel).code == 0
    )
    # Borrowed as a plain path, so that the editable install beside the engines stays out of it.
    (packages,) = place.glob("env/lib/*/site-packages")
    write(packages / "engines.pth", sysconfig.get_path("purelib"))

    (record,) = packages.glob("layercheck-*/RECORD")
    tops = {re.split("[-./]", line)[0] for line in record.read_text().splitlines()}
    assert tops == {"", "layercheck", "layercheck_home", "layercheck_pytest"}  # "" is ../../bin
    script = "import layercheck, common; print(common.__file__)"
    where = space.call(place / "env/bin/python", "-c", script)
    assert where.text.startswith(str(packages))
    done = space.run("test", "eye", "top_k", bin=place / "env/bin")
    assert done.code == 0, done.text
    assert {c["op"] for c in done.cases().values() if c["status"] == "passed"} == {"eye", "top_k"}
    assert len(space.run("query", bin=place / "env/bin").text.split()) == 2 * len(OPS + PATTERNS)
    assert space.run("report", bin=place / "env/bin").code == 0
    space.add_op()
    assert space.run("query", bin=place / "env/bin").text == "//ops/negate:test\n"
