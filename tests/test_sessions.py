"""The Nox sessions' own logic, and the GPU with and without the emulator."""

import re
import subprocess
import sys

import pytest
from helpers import planted, write
from packaging.tags import sys_tags

from common.core.cell import Cell
from common.core.errors import MachineError, UsageError
from common.core.frontend import LEGACY
from common.sessions import environments, gpu
from common.sessions.builds import Build
from common.sessions.request import NoxFlags, Request

# A fault for each op that is larger than the f16 bound, and a case that shows it.
GPU_FAULTS = {
    "equal:or_less": "equal-float32-3x67",
    "matmul:one_per_cent": "matmul-rank2-float32-4x4-4x4-positive",
    "eye:constant_shifted": "eye-float32-3x5-extension",
    "reverse_sequence:one_short": "reverse_sequence-float32-4x5",
    "ctc_greedy_decoder:never_merges": "ctc_greedy_decoder-float32-9x3x5-merge",
}


@pytest.fixture
def no_gpu(tmp_path):
    return {"OCL_ICD_VENDORS": str(tmp_path / "none"), "OCL_ICD_FILENAMES": ""}


@pytest.fixture
def emulator():
    try:
        return gpu.emulator_variables()
    except MachineError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    ("typed", "cells"),
    [
        ("matmul -k x", "fp32-legacy fp32-new fp16-legacy fp16-new"),
        ("--precision=fp16", "fp16-legacy fp16-new"),
        ("--precision bf16", "bf16-legacy bf16-new"),
        ("--frontend LEGACY --precision FP32", "fp32-legacy"),
        ("--openvino 2026.5.1", "fp32-new fp16-new"),
    ],
)
def test_flags_choose_the_cells(typed, cells):
    assert [cell.name[4:] for cell in Request.parse(typed.split()).cells("CPU")] == cells.split()


@pytest.mark.parametrize(
    ("typed", "variable", "sessions", "parallel"),
    [
        ("-f noxfile.py -v", "", "precommit", False),
        ("--sessions lint nightly --no-color", "gpu", "lint nightly", False),
        ("-Rs gpu", "", "gpu", False),
        ("--session=gpu -j2", "", "gpu", True),
        ("", "lint,tests", "lint tests", False),
        ("-k legacy --parallel auto", "", "", True),
    ],
)
def test_noxs_own_flags_are_read_as_it_reads_them(monkeypatch, typed, variable, sessions, parallel):
    monkeypatch.setenv("NOXSESSION", variable)
    monkeypatch.delenv("NOX_PARALLEL", raising=False)
    assert NoxFlags.parse(typed.split(), "precommit") == NoxFlags(set(sessions.split()), parallel)


def test_a_build_is_a_release_a_wheel_or_a_folder(tmp_path):
    assert Build.parse(" v2026.5 ").openvino == "openvino==2026.5.0"
    wheel = write(tmp_path / f"openvino-2027.0.0-{next(iter(sys_tags()))}.whl", "first")
    write(tmp_path / "openvino-2027.0.0-cp39-cp39-win_amd64.whl", "another platform")
    first = Build.parse(f"{tmp_path}/")
    assert first.openvino == Build.parse(str(wheel)).openvino == str(wheel)
    write(wheel, "rebuilt")
    assert Build.parse(str(tmp_path)) != first
    with pytest.raises(UsageError, match="neither a release number"):
        Build.parse("latest")


def test_an_environment_is_made_again_when_its_requirements_change(tmp_path, monkeypatch):
    monkeypatch.setattr(environments, "ROOT", tmp_path)
    installs = []
    for pins in ("a==1", "a==1", "a==2"):
        environments.refreshed("cell", pins, installs.append)
    assert installs == [tmp_path / ".nox/cell"] * 2
    write(tmp_path / ".nox/cell/lib/python3/site-packages/openvino-1.dist-info/RECORD", "another")
    environments.refreshed("cell", "a==2", installs.append)
    assert len(installs) == 3


def test_a_session_runs_its_own_openvino_or_stops(space):
    space.add_op()
    other = write(space.folder / "other/openvino/__init__.py", "raise ImportError").parents[1]
    libraries = write(space.folder / "lib/libopenvino.so.2641", "not a library").parent
    variables = {"PYTHONPATH": str(other), "LD_LIBRARY_PATH": str(libraries)}
    done = space.nox("-v", "--", "--frontend=new", "--isa=AVX2", "-k", "first", env=variables)
    assert (done.code, "out of LD_LIBRARY_PATH" in done.text) == (0, True), done.text
    assert re.search(r"total +1 passed +1 passed\s+layercheck: green", done.text), done.text
    write(
        space.folder / "start/sitecustomize.py", f"import sys; sys.path.insert(0, {str(other)!r})"
    )
    done = space.nox(
        "-s", "precommit(cpu-fp32-new)", env={"PYTHONPATH": str(space.folder / "start")}
    )
    assert (done.code, f"would run {other}" in done.text) == (1, True), done.text


def test_a_cell_that_cannot_run_is_in_the_joint_table(space):
    space.add_op()
    write(space.folder / "out/cpu-fp16-new", "a file, where the folder should be")
    done = space.nox("--", "--frontend=new", "-k", "first")
    assert (done.code, "layercheck: incomplete" in done.text) == (1, True), done.text


def test_a_python_too_new_for_a_stack(monkeypatch):
    class Version(tuple):
        minor = property(lambda self: self[1])

    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", Version((3, 13, 0)))
        with pytest.raises(MachineError, match=r"3\.10 to 3\.12, not 3\.13"):
            environments.for_cell(Cell(frontend=LEGACY))
        patch.setattr(sys, "version_info", Version((3, 15, 0)))
        with pytest.raises(MachineError, match=r"Use Python 3\.10 to 3\.14"):
            environments.for_cell(Cell())


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("precommit -- --precision FP8", "Use FP32, FP16, BF16 or INT8"),
        ("precommit -- --device GPU", "use -s gpu"),
        ("bench -- --openvino 2999.1.0", "Cannot install openvino==2999.1.0"),
        ("bench -- --device GPU --emulate", "Drop --emulate"),
        ("gpu -- --require-gpu", "No GPU. Looked for"),
        ("gpu -- --isa avx2", "Drop it for GPU"),
        ("compare -- 2026.4.1", "Name two releases"),
    ],
)
def test_a_session_refuses_with_a_message(space, no_gpu, arguments, said):
    done = space.nox("-s", *arguments.split(), env=no_gpu)
    assert (done.code, said in done.text, "Traceback" in done.text) == (1, True, False), done.text


def test_no_gpu_is_skipped_with_what_to_do(space, no_gpu):
    done = space.nox("-s", "gpu", env=no_gpu)
    assert (done.code, done.text.count("): skipped")) == (0, 4)
    assert "intel-opencl-icd" in done.text
    assert "Installing" not in done.text


@pytest.mark.usefixtures("emulator")
@pytest.mark.parametrize(
    ("compiler", "said"), [("no-cc", "gcc"), ("cc -nostdinc", "opencl-c-headers")]
)
def test_the_emulator_names_what_to_install(tmp_path, monkeypatch, compiler, said):
    monkeypatch.setattr(environments, "ROOT", tmp_path)
    monkeypatch.setenv("CC", compiler)
    with pytest.raises(MachineError, match=f"apt install {said}"):
        gpu.emulator_variables()


@pytest.mark.usefixtures("emulator")
def test_a_loader_without_layers_is_refused_before_any_download(space):
    loader = space.folder / "libOpenCL.so.1"
    subprocess.run(["cc", "-shared", "-o", loader, write(space.folder / "old.c", "")], check=True)
    done = space.nox(
        "-s", "gpu(gpu-fp32-new)", "--", "--emulate", env={"LD_LIBRARY_PATH": str(space.folder)}
    )
    assert (done.code, "ocl-icd 2.3" in done.text, "Installing" in done.text) == (1, True, False)


def test_the_emulator_needs_x86_64(monkeypatch):
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    with pytest.raises(MachineError, match="x86-64 only"):
        gpu.emulator_variables()


@pytest.mark.parametrize(("fault", "case"), GPU_FAULTS.items())
def test_a_planted_fault_is_caught_in_f16_on_the_emulated_gpu(space, emulator, fault, case):
    arguments = [
        "test",
        fault.partition(":")[0],
        "--device=GPU",
        "--precision=FP16",
        "--case",
        case,
    ]
    done = space.run(*arguments, env={**emulator, **planted("")})
    assert (done.code, "(emulated)" in done.text) == (0, True), done.text
    environment = done.results("gpu-fp16-new")["environment"]
    assert (environment["emulated"], environment["precision_used"]) == (True, "f16")
    assert environment["driver"]
    done = space.run(*arguments, env={**emulator, **planted(fault)})
    assert (done.code, done.cases("gpu-fp16-new")[case]["stage"]) == (3, "compare"), done.text


def test_a_gpu_that_answers_wrongly_is_one_environment_error(space, emulator):
    del emulator["CL_CONFIG_CPU_SUB_GROUP_CONSTRUCTION"]
    done = space.run("test", "--device", "GPU", env=emulator)
    assert (done.code, done.text.count("error:")) == (36, 1), done.text


def test_bench_refuses_the_emulated_gpu(space, emulator):
    done = space.run("bench", "--device", "GPU", env=emulator)
    assert (done.code, "emulated" in done.text) == (36, True)
