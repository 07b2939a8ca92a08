"""The figures of a model's check that give no verdict: times, overflow, depth and the sketch."""

import argparse
import contextlib
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from model_fixtures import ISA, described
from msgspec.structs import replace

from common.commands import model as command
from common.core.cell import Cell
from common.core.errors import Exit
from common.core.files import read_json
from common.model import inner, naming, sentences, sketch, source, terminal, timing
from common.model.check import check
from common.model.measuring import IrCall, Operation, Profile
from common.model.request import CheckRequest, Tolerances
from common.model.result import Culprit, Result, Times
from common.model.stopwatch import Latency


@pytest.fixture
def shipped(built):
    return built("shipped")


@pytest.fixture
def judge(engines, tmp_path):
    def judge(path):
        engines.pipeline.openvino.close()  # its workers may have another test's faults
        cell = Cell(isa=ISA)
        return check(
            engines,
            CheckRequest(
                source=source.identify(path), cell=cell, precision_named=True, out=tmp_path
            ),
        )

    return judge


def in_a_line(text):
    return " ".join(text.split())


def test_a_failed_model_is_timed_after_its_verdict_with_no_search(
    engines, shipped, tmp_path, monkeypatch, capfd
):
    engines.pipeline.openvino.close()
    monkeypatch.setattr(command, "engines_for", lambda _: contextlib.nullcontext(engines))
    command.add_arguments(parser := argparse.ArgumentParser())
    words = [shipped / "running_total", "--time", "--no-search", "--out", tmp_path]
    assert command.run(parser.parse_args(map(str, words))) == Exit.FAILED
    said = capfd.readouterr().out
    assert said.index("FAILED") < said.index("Time for one call (4x4)")
    stored = read_json(tmp_path / "cpu-fp32-new/model.json", Result)
    [kept], times = map(Path, stored.kept_irs), stored.times
    assert kept.is_file()
    assert kept.name in said
    assert times.trouble is None
    assert min(times.openvino.calls, times.tensorflow.calls) >= 5
    assert sentences.about_speed(times) in in_a_line(said)


@pytest.mark.parametrize(
    ("openvino", "words"),
    [
        (3e-3, "OpenVINO is SLOWER: it takes 3.00 times as long as TensorFlow."),
        (5e-4, "OpenVINO is 2.00 times as fast as TensorFlow."),
        (1.05e-3, "so it may be noise."),
    ],
)
def test_it_is_said_plainly_which_engine_is_slower(openvino, words):
    times = Times("1x3", "the IR", Latency(openvino, 0.1, 9), Latency(1e-3, 0.1, 9))
    assert in_a_line(terminal.times(times)).endswith(words)


def test_a_model_that_does_not_convert_is_not_timed(judge, shipped):
    times = timing.measure(judge(shipped / "words"))
    assert (times.openvino, times.tensorflow) == (None, None)
    assert "OpenVINO does not run the model" in terminal.times(times)


def test_every_convolution_gets_tensorflows_name_back(judge, zoo):
    checking = judge(zoo / "mobilenet").checking
    ir, cell = checking.fresh.compressed, checking.request.cell
    layers = ElementTree.parse(ir.xml).iter("layer")
    theirs = [layer.get("name") for layer in layers if "Convolution" in layer.get("type")]
    ours = [each.label for each in inner.operations(checking) if "Conv" in each.op]
    assert len(ours) > 50
    assert list(naming.by_tensorflow(checking, ir, theirs).values()) == ours
    assert timing.on_openvino(checking, ir, cell) > 0
    slowest = timing.slowest_layers(checking, ir, cell)
    convolutions = {layer.name for layer in slowest if layer.kind == "Convolution"}
    assert len(slowest) == 5
    assert convolutions <= set(ours)


def test_the_parts_that_the_device_makes_of_a_layer_go_by_its_name(judge, zoo):
    checking = judge(zoo / "transformer").checking
    cell, inputs = checking.request.cell, inner.inputs_file(checking, 0)
    job = Profile(IrCall(checking.program, str(checking.fresh.plain.xml), cell, inputs))
    layers = checking.engines.pipeline.openvino.worker(cell, False).do(job, "infer", 300)
    products = [layer.name for layer in layers if layer.kind == "MatMul"]
    assert products
    assert all("/multi_head_attention" in name for name in products)


def test_the_first_layer_beyond_f16_is_named(run, shipped):
    rows = {"x": np.full((2, 3, 3), 3e4, "float32")}
    result = run(shipped / "length", data=rows)
    assert (result.overflow.op, result.overflow.largest, result.overflow.later) == ("Sum", 9e4, 0)
    assert "Sum at Sum could overflow" in in_a_line(described(result))
    result.forms = [replace(result.forms[0], computed="f16", status="failed")]
    assert "The first layer to overflow is Sum at Sum" in in_a_line(described(result))


def test_a_right_model_gets_a_sketch_and_no_plot(run, shipped):
    result = run(shipped / "wide", precision=None)
    assert [box.ops for box in result.sketch] == [["input"], ["MatMul"], ["Softmax"]]
    assert (result.depth, result.overflow) == ([], None)


def test_the_layer_that_f16_hurts_is_named_beside_its_constant(run, shipped):
    result = run(shipped / "clamped", precision=None)
    assert result.harms[0].layer == "sub"
    assert result.depth[0].errors["FP32"] < 1e-5 < 1 < result.depth[0].errors["FP16"]
    assert "at FP16 rises most in the layers that end at sub" in in_a_line(described(result))


def test_the_error_begins_at_the_culprit_even_inside_a_loop(run, zoo):
    result = run(zoo / "recommender", "Tanh")
    assert [(box.size, box.culprits) for box in result.sketch if box.culprits] == [(1, [1])]
    wrong = [probe for probe in result.depth if probe.errors["FP32"] > 1e-4]
    assert wrong[0] != result.depth[0]
    assert (wrong[0].culprit, wrong[0].node) == (1, "recent")


def test_a_mean_that_cancels_to_nothing_makes_no_spike(run, zoo):
    result = run(zoo / "transformer", precision=None, tolerances=Tolerances({"": 1e-12}))
    assert len(result.depth) > 20
    assert max(probe.errors["FP32"] for probe in result.depth) < 1e-4


def test_the_sketch_of_a_large_graph_is_small_and_loses_no_op_or_culprit():
    graph = [
        Operation(f"block{n // 9}/op{n}", "Add", [s for s in (n - 9, n - 1) if s >= 0], None)
        for n in range(20_000)
    ]
    culprits = [
        Culprit(
            ops=["Add"], nodes=[graph[n].label], layers=[], stage="compare", operands=[],
            results=[], findings=[], folder=None, holds_weights=False, holds_data=False,
        )
        for n in range(0, 20_000, 500)
    ]  # fmt: skip
    boxes = sketch.draw(graph, culprits)
    assert len(boxes) <= 60
    assert sum(box.size for box in boxes) == len(graph)
    assert [number for box in boxes for number in box.culprits] == list(range(1, 41))
    assert all(source < place for place, box in enumerate(boxes) for source in box.sources)
    [alone] = [box for box in sketch.draw(graph, culprits[7:8]) if box.culprits]
    assert (alone.first, alone.size) == (graph[3500].label, 1)
