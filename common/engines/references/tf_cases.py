"""In TensorFlow's worker: takes a case from its files to whichever engine answers it."""

from dataclasses import replace
from pathlib import Path
from types import ModuleType

import msgspec

from common.core import huge
from common.core.case import Case
from common.core.errors import InexpressibleError
from common.core.tensors import load_arrays, save_arrays, split_runs
from common.core.tolerance import Rounding
from common.engines.references import tf_record
from common.engines.references.jobs import ANSWERED, OPERANDS, CaseFiles, RecordReply
from common.engines.references.tf_case import DrawnCase
from common.judge.bounds import COARSEST
from common.judge.elements import Expectation
from common.targets import undeclared


def record(request: CaseFiles) -> RecordReply:
    drawn = _read_case(request)
    try:
        reference = _engine(drawn).make_reference(drawn)
    except InexpressibleError as error:
        return RecordReply(inexpressible=str(error))
    reference.save(Path(request.folder))
    # Millions of elements do not all cancel by chance, so other data would be no better.
    names = (name for name, output in reference.expected.items() if not huge.is_huge(output))
    return RecordReply(
        any(Expectation.of(reference, name).accepts_zeros(COARSEST) for name in names)
    )


def answer(request: CaseFiles) -> None:
    save_arrays(Path(request.folder, ANSWERED), _read_case(request).answer() or {})


def _engine(drawn: DrawnCase) -> ModuleType:
    if not drawn.case.tflite:
        return tf_record
    from common.engines.references import tf_record_tflite  # the legacy stack has no LiteRT

    return tf_record_tflite


def _read_case(request: CaseFiles) -> DrawnCase:
    undeclared.refuse()
    path = Path(request.folder, OPERANDS)
    runs = split_runs(load_arrays(path, mapping=True))
    path.unlink()
    rounding = msgspec.convert(request.fields["rounding"], Rounding | None)
    case = replace(Case(**request.fields, operands={}), rounding=rounding)
    return DrawnCase(Path(request.op_folder), case, runs)
