"""--changed-since and --rdeps, on a small tree that is laid out as OpenVINO's source is."""

import subprocess

import pytest
from helpers import write

from common.targets.openvino_source import TABLE, OpenVinoSource, UnplacedError

COMMON = "src/frontends/tensorflow_common/src"
PASSES = "src/common/transformations"
FUSION = f"{PASSES}/src/transformations/common_optimizations/fusion.cpp"
SESSION = "src/frontends/tensorflow/src/translate_session.cpp"


def matcher(name, root, made):
    return f"""
        ov::pass::{name}::{name}() {{
            MATCHER_SCOPE({name});
            auto root = pattern::wrap_type<ov::op::v1::{root}>();
            auto callback = [](Matcher& m) {{ return std::make_shared<v1::{made}>(); }};
            register_matcher(std::make_shared<pattern::Matcher>(root, matcher_name), callback);
        }}"""


TREE = {
    TABLE: """
        namespace ov {
        TF_OP_CONVERTER(translate_neg_op);
        const std::map<std::string, CreatorFunction> get_supported_ops() {
            return {
                {"Abs", CreatorFunction(translate_unary_op<v0::Abs>)},
                {"Neg", CreatorFunction(translate_neg_op)},  // a remark
                {"Inv", CreatorFunction(translate_inv_op)},
                {"Reciprocal",
                 CreatorFunction(translate_inv_op)},
            };
        };
        }""",
    f"{COMMON}/op/unary.cpp": """
        template <typename T>
        OutputVector translate_unary_op(const NodeContext& node) { return make_shared<T>(); }""",
    f"{COMMON}/op/neg.cpp": """
        using namespace ov::op;
        OutputVector translate_neg_op(const NodeContext& node) {
            check("} translate_inv_op");
            return make_shared<v1::Multiply>(minus(1));
        }""",
    f"{COMMON}/op/inv.cpp": """
        OutputVector translate_inv_op(const NodeContext& node) { return one_over(node); }""",
    f"{COMMON}/utils.cpp": """
        #include "utils.hpp"
        Output<Node> one(int sign) { return 1 * sign; }
        Output<Node> minus(int x) { return one(-x); }
        Output<Node> one_over(Node x) { return make_shared<v1::Divide>(one(1), x); }
        void set_name(Node x) { x.name = 'a'; }""",
    SESSION: "void Session::translate() { set_name(node); }",
    FUSION: matcher("Fusion", "Multiply", "Swish"),
    f"{PASSES}/include/transformations/common_optimizations/fusion.hpp": "class Fusion;",
    f"{PASSES}/src/transformations/op_conversions/divide.cpp": matcher("D", "Divide", "Multiply"),
}


@pytest.fixture
def tree(tmp_path):
    for name, text in TREE.items():
        write(tmp_path / "openvino" / name, text)
    return tmp_path / "openvino"


@pytest.mark.parametrize(
    ("name", "old", "new", "ops"),
    [
        (f"{COMMON}/op/inv.cpp", "return", "check(); return", "Inv Reciprocal"),
        (f"{COMMON}/op/unary.cpp", "<T>()", "<T>(node)", "Abs"),
        (f"{COMMON}/op/neg.cpp", "ov::op", "ov::op::v8", "Neg"),
        (f"{COMMON}/op/neg.cpp", "return", "/* } */ return", ""),
        (f"{COMMON}/utils.cpp", "one(-x)", "one(x)", "Neg"),
        (f"{COMMON}/utils.cpp", "1 * sign", "sign", "Inv Neg Reciprocal"),
        (f"{COMMON}/utils.cpp", "'a'", "'}'", None),
        (f"{COMMON}/utils.cpp", '#include "utils.hpp"', "#define one two", None),
        (TABLE, "v0::Abs", "v0::Sign", "Abs"),
        (TABLE, "// a remark", '{"Tan", CreatorFunction(translate_tan_op)},', "Tan"),
        (SESSION, "set_name", "rename", None),
        (FUSION, "Swish", "Mish", "Inv Neg Reciprocal"),  # a Divide becomes a Multiply first
        (FUSION, "v1::Multiply", "v0::Abs", "Abs Inv Neg Reciprocal"),
        (FUSION, "v1::Multiply", "util::BinaryElementwiseArithmetic", None),
        (FUSION, "pattern::wrap_type<ov::op::v1::Multiply>", "pattern::any_input", None),
    ],
)
def test_a_change_reaches_its_ops_or_else_all(tree, name, old, new, ops):
    before = (tree / name).read_text()
    assert old in before
    (tree / name).write_text(before.replace(old, new))
    try:
        reached = " ".join(sorted(OpenVinoSource(tree).reach(name, before).ops))
    except UnplacedError:
        reached = None
    assert reached == ops


def test_a_checkout_selects_every_package_whose_graphs_hold_the_op(space, tree):
    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", "-C", tree, *identity, *arguments], check=True, capture_output=True)

    def selected(*flags):
        words = space.run("query", *flags).text.split()
        return " ".join(word[6:-5] for word in words if word.endswith(":test"))

    tensor = 'x=Tensor(["float32"], shapes=[(2,)])'
    space.describe_op("abs", "Abs", "lambda x: {'y': tf.abs(x)}", tensor)
    space.describe_op("neg", "Neg", "lambda x: {'y': -x}", tensor)
    space.describe_op("sign", "Sign", "lambda x: {'y': tf.sign(-x)}", tensor)
    write(tree / "gate.json", '{"cells": {}}')
    for command in (["init"], ["add", "."], ["commit", "-m", "first"]):
        git(*command)
    since = ["--changed-since", "HEAD", "--checkout", tree]
    for name in ("docs/page.rst", "out/results.json", "src/core/tests/abs.cpp"):
        write(tree / name, "")
    write(tree / "gate.json", '{"cells": {"cpu-fp16-new": {"abs-gone": {"fails": []}}}}')
    done = space.run("test", *since, "--expect", tree / "gate.json", "-k", "no_case")
    assert (done.code, "any op" in done.text) == (4, False), done.text  # abs, and no case of it
    git("commit", "-am", "second")
    assert selected(*since) == ""
    write(tree / COMMON / "op/neg.cpp", TREE[f"{COMMON}/op/neg.cpp"].replace("(1)", "(2)"))
    assert selected(*since) == selected("--rdeps", tree / COMMON / "op/neg.cpp") == "neg sign"
    write(tree / "src/plugins/intel_cpu/src/nodes/new.cpp", "")
    assert selected(*since) == selected("--rdeps", tree / "src/plugins") == "abs neg sign"
