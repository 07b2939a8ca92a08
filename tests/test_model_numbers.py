"""The figures of a model's check that give no verdict: times, overflow, depth and the sketch."""

from model_fixtures import ISA

from common.core.cell import Cell
from common.model import source, timing
from common.model.check import check
from common.model.order import Order


def judge(engines, path, out, **options):
    engines.pipeline.openvino.close()
    order = Order(source=source.identify(path), cell=Cell(isa=ISA), out=out, **options)
    return check(engines, order)


def test_one_ir_can_be_timed(engines, built, tmp_path):
    checking = judge(engines, built("shipped") / "wide", tmp_path).checking
    assert timing.on_openvino(checking, checking.fresh.plain, checking.order.cell) > 0
