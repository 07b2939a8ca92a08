"""A quantised model's two questions, on the real kernels. With AVX2 alone, those saturate."""

import numpy as np
import pytest
from models import tflite_files as files

from common.core.errors import UsageError

DATA = np.random.default_rng(3).uniform(-1, 1, (40, 64)).astype("float32")
EXACT = np.maximum(DATA @ files.WEIGHTS[0].T, 0) @ files.WEIGHTS[1].T
USUAL = {"x": (-1, 1), "hidden": (0, 15)}


@pytest.fixture
def floats(file):
    return files.classifier(file, "float")


@pytest.fixture
def quantised(tmp_path, monkeypatch):
    """The classifier's IR as NNCF leaves it: int8 weights, and a quantiser before each layer."""
    monkeypatch.setenv("CI", "true")
    ov = pytest.importorskip("openvino")
    o = ov.opset13

    def build(ranges=USUAL, most=63, levels=256, weights=files.WEIGHTS):
        x = taken = o.parameter([1, 64], np.float32, name="x")
        for name, source, values in zip(("first", "second"), USUAL, weights, strict=True):
            if source in ranges:
                ends = np.float32(ranges[source] * 2)
                x = o.fake_quantize(x, *ends, levels if source == "hidden" else 256)
            whole = o.convert(o.constant(np.round(values * most).astype("int8")), "f32")
            scale = np.full((len(values), 1), 1 / most, "float32")
            x = o.matmul(x, o.multiply(whole, scale), False, True, name=name)
            x = o.relu(x) if name == "first" else x
        x.output(0).set_names({"logits"})
        ov.save_model(ov.Model([x], [taken]), tmp_path / "int8.xml", compress_to_fp16=False)
        return "--ir", tmp_path / "int8.xml"

    return build


def answers(served):
    return np.concatenate([served(row[None])[0] for row in DATA])


def test_the_cost_is_given_and_the_users_limit_decides(typed, floats, quantised):
    result, text = typed.model(floats, *(ir := quantised()), data=DATA, status="inconclusive")
    (cost,), plain = result.quantisation.costs, answers(typed.served(ir[1]))
    assert cost.error == pytest.approx(np.abs(plain - EXACT).max(), rel=0.2)
    assert cost.agreement == pytest.approx(np.mean(plain.argmax(1) == EXACT.argmax(1)), abs=0.03)
    assert "Give a limit with --rtol and --atol, or with --agreement" in text
    typed.model(floats, *ir, "--agreement", "90%", data=DATA, status="passed")
    _, text = typed.model(
        floats, *ir, "--atol", cost.error / 2, data=DATA, search=True, status="failed"
    )
    assert "FAILED: quantising costs more than your limit" in text
    assert "other weights" not in text


def test_a_few_samples_show_no_agreement(typed, floats, quantised):
    _, text = typed.model(
        floats, *quantised(), "--agreement", 0.5, data=DATA[:5], status="inconclusive"
    )
    assert "Only 5 top classes" in text


def test_a_layer_is_ranked_by_its_own_noise_and_alone_returns_to_float(typed, floats, quantised):
    ir = quantised(levels=8)
    result, _ = typed.model(floats, *ir, "--agreement", 1, data=DATA, status="failed")
    layers = {layer.node: layer for layer in result.quantisation.layers}
    assert max(layers.values(), key=lambda layer: layer.added).node == "hidden"
    assert layers["logits"].added < layers["logits"].total / 5  # it inherits the rest
    fixed, text = typed.fix(floats, *ir, "--atol", 1.5, data=DATA)
    assert [change.place for change in fixed.changes] == ["FULLY_CONNECTED at hidden"], text
    assert np.abs(answers(typed.served()) - EXACT).max() < 1.5
    assert typed.to.read_text().count('type="FakeQuantize"') == 1


def test_weights_that_were_scaled_by_channel_are_not_taken_for_the_originals(
    typed, floats, quantised
):
    scales = np.linspace(0.8, 1, 32)  # as SmoothQuant moves them from one layer to the next
    ir = quantised(weights=[files.WEIGHTS[0] * scales[:, None], files.WEIGHTS[1] / scales], most=50)
    typed.fix(floats, *ir, "--atol", 0.1, data=DATA)
    assert np.abs(answers(typed.served()) - EXACT).max() < 0.1


@pytest.mark.parametrize(
    ("ranges", "said"),
    [
        ({"x": (0, 255)}, "the input x was calibrated for 0 to 255, but gets values from -1 to"),
        ({"x": (-200, 200)}, "which take only a few of its steps"),
        ({"hidden": (0, 2)}, "FULLY_CONNECTED at hidden was calibrated for 0 to 2"),
    ],
)
def test_data_outside_a_calibrated_range_fails_whatever_the_limit(
    typed, floats, quantised, ranges, said
):
    ir = quantised(USUAL | ranges)
    _, text = typed.model(floats, *ir, "--atol", 1000, data=DATA, search=True, status="failed")
    assert said in text
    assert "other weights" not in text


def test_an_ir_of_other_weights_fails_with_no_limit(typed, floats, quantised):
    ir = quantised(weights=[files.WEIGHTS[0], files.WEIGHTS[1][::-1]])
    assert "other weights" in typed.model(floats, *ir, data=DATA, search=True, status="failed")[1]


def test_a_kernel_that_saturates_fails_whatever_the_limit_and_is_cured(typed, floats, quantised):
    ir = quantised(most=127)
    result, text = typed.model(floats, *ir, "--atol", 1000, data=DATA, status="failed")
    assert result.culprits[0].nodes == ["hidden"]
    assert "Without VNNI" in text
    fixed, text = typed.fix(floats, *ir, data=DATA)
    assert "Kept out of int8" in text
    assert "its cost was not judged" in text
    assert fixed.result.quantisation.costs[0].relative_error < 0.02


def test_dynamic_quantisation_is_named_where_the_processor_has_it(typed, floats, quantised):
    flags = [*quantised(ranges={}), "--precision", "FP32"]
    machine = typed.model(floats, *flags, "--atol", 2, data=DATA, isa="all", status="passed")[0]
    assert machine.quantisation.dynamic_group_size == machine.environment.dynamic_quantisation
    if not machine.environment.vnni:
        typed.model(floats, *flags, data=DATA, isa="all", status="inconclusive")
        return
    assert "dynamic quantisation" in " ".join(machine.notes)
    assert (
        "dynamic quantisation"
        in typed.model(floats, *flags, data=DATA, isa="all", status="failed")[1]
    )
    fixed, _ = typed.fix(floats, *flags, data=DATA, isa="all")
    assert fixed.result.quantisation.dynamic_group_size == 0
    assert 'element_type="i8"' in typed.to.read_text()


@pytest.mark.parametrize("kind", ["dynamic", "int8", "int8_edges"])
def test_a_right_quantised_file_needs_no_limit(typed, file, kind):
    result, _ = typed.model(files.classifier(file, kind), status="passed")
    assert [form.name for form in result.forms] == ["FP32", "INT8"]


def test_a_fault_of_a_few_steps_is_found_in_its_op(typed, file):
    path = files.classifier(file, "int8")
    result, _ = typed.model(path, data=DATA, faults="products", search=True, status="failed")
    assert (result.culprits[0].ops, result.culprits[0].nodes) == (["FULLY_CONNECTED"], ["hidden"])


def test_real_data_is_quantised_for_a_file_that_takes_int8(typed, file):
    path = files.classifier(file, "int8_edges")
    _, text = typed.model(path, data=255 * DATA, status="failed")
    assert "the input x was calibrated for -1 to 0.996" in text


def test_a_file_that_saturates_comes_out_of_fix_as_tflite_has_it(typed, file):
    path = files.classifier(file, "int8", most=127)
    assert "FULLY_CONNECTED at hidden" in typed.fix(path, data=DATA)[1]
    truth = np.concatenate([files.plainly(path, row[None])[0] for row in DATA])
    assert np.abs(answers(typed.served()) - truth).max() < 0.41  # one step


def test_a_limit_on_a_file_returns_layers_to_float(typed, file):
    fixed, text = typed.fix(files.classifier(file, "int8"), "--atol", 0.2, data=DATA)
    assert "Returned to float" in text
    assert fixed.result.quantisation.costs[0].error <= 0.2


def test_flags_that_need_a_quantised_model(typed, floats, quantised):
    with pytest.raises(UsageError, match="nothing here is quantised"):
        typed.model(floats, "--agreement", 0.9, status=None)
    typed.to = quantised()[1]
    with pytest.raises(UsageError, match="is the IR to repair"):
        typed.fix(floats, "--ir", typed.to)
