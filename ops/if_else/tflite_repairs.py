from typing import Any

import numpy as np
import openvino.opset13 as opset


def if_(condition: Any, *operands: Any, then_branch: Any, else_branch: Any) -> list[Any]:
    """Replaced by OpenVINO's If, with each branch converted by itself."""
    node = opset.if_op(opset.reshape(condition, np.zeros(0, np.int32), False).output(0))
    node.set_then_body(then_branch)
    node.set_else_body(else_branch)
    parameters = then_branch.get_parameters(), else_branch.get_parameters()
    for operand, *taken in zip(operands, *parameters, strict=True):
        node.set_input(operand, *taken)
    results = zip(then_branch.get_results(), else_branch.get_results(), strict=True)
    return [node.set_output(*pair) for pair in results]
