"""The script in a bug report: the graph and its data written out, both answers, and a verdict."""

import ast
from collections.abc import Iterator, Sequence

import numpy as np

from common.core.reference import Source
from common.core.tensors import BFLOAT16, Array, Arrays, is_float, split_name, split_runs
from common.core.verdict import Finding
from common.engines.outcome import Outcome
from common.known.literal import BFLOAT16_SOURCE, TooLongError, array_source, plain, values_source

FILE_NAME = "short_repro.py"
MAX_LETTERS = 40_000  # an issue on GitHub holds 65,536
POISON = 77  # what the run fills each output with before it infers
_PRINT = "print('OpenVINO', ov.get_version(), repr(got), flush=True)"


class ScriptWriter:
    def __init__(self, outcome: Outcome, findings: Sequence[Finding], bounds: Arrays) -> None:
        self.outcome, self.findings, self.bounds = outcome, findings, bounds
        self.manifest = outcome.reference.manifest
        # Of several runs, the script ends with the first that goes wrong.
        runs = [run_of(found) for found in findings if found.stage == "compare"]
        self.run = min(runs, default=len(split_runs(outcome.reference.expected)))
        self.checks = {
            name: checks
            for name in outcome.reference.expected
            if split_name(name)[1] == self.run and (checks := self._checks_of(name))
        }

    def text(self) -> str | None:
        """It fails while these findings stand. None if the case is too large to write out."""
        try:
            text = "\n".join(self._lines()) + "\n"
        except TooLongError:
            return None
        return text if len(text) <= MAX_LETTERS else None

    @property
    def source(self) -> Source:
        if not (self.manifest.source and self.manifest.source.lines):
            raise TooLongError
        return self.manifest.source

    def _lines(self) -> Iterator[str]:
        yield from self._imports()
        yield ""
        yield from self._graph()
        yield from self._data()
        yield ""
        yield from self._right_answer()
        yield ""
        yield from self._compile()
        yield from self._infer()
        if lost := [self._tensor(n) for n, checks in self.checks.items() if "missing" in checks]:
            yield "got = {name: x for port, x in results.items() for name in port.names or ['']}"
            yield _PRINT
            yield from (f"assert {name!r} in got, {f'{name} is missing'!r}" for name in lost)
            return
        yield f"got = {one_or_list(list(map(self._read, self.checks)))}"
        yield _PRINT
        if self.manifest.promised_by:
            yield "# Where the op leaves a choice, as among ties, another answer may be right too."
        for place, name in enumerate(self.checks):
            yield from self._assertions(name, f"[{place}]" * (len(self.checks) > 1))

    def _checks_of(self, name: str) -> set[str]:
        """Only what went wrong, so that the script passes once that is mended."""
        if any(found.stage != "compare" for found in self.findings):
            return {"shape", "values"}
        output = split_name(name)[0].removesuffix(":0")
        return {f.check for f in self.findings if (f.output, run_of(f)) == (output, self.run)}

    def _imports(self) -> Iterator[str]:
        cell = self.outcome.cell
        isa = "".join(f", {name}={value!r}" for name, value in cell.isa_variables.items())
        yield "import faulthandler, os, tempfile"
        yield f"os.environ.update(CI='true', TF_ENABLE_ONEDNN_OPTS='0'{isa})  # CI: no telemetry"
        yield "import numpy as np, openvino as ov, tensorflow as tf"
        yield f"from {cell.frontend.module} import convert_model"
        if cell.frontend.extensible and self.manifest.strings:
            yield "import openvino_tokenizers"
        if cell.frontend.extensible and self.outcome.extension:
            yield ""
            yield "# The graph converts only with these rules."
            code = ast.parse(self.outcome.extension.read_bytes())
            code.body = code.body[bool(ast.get_docstring(code)) :]
            yield ast.unparse(code)
        yield ""
        yield "faulthandler.enable()  # so that a crash names its signal and line"
        yield "tf.compat.v1.disable_eager_execution()"

    def _graph(self) -> Iterator[str]:
        yield from self.source.lines

    def _tensor(self, name: str) -> str:
        """As both engines name it."""
        return split_name(name)[0]

    def _data(self) -> Iterator[str]:
        feeds = [
            [f"{self._tensor(name)!r}: {array_source(value)}" for name, value in run.items()]
            for run in split_runs(self.outcome.reference.inputs)[: self.run]
        ]
        if self.run > 1:
            feeds += [[]] * (self.run - len(feeds))
            yield from _listing("feeds = [", [f"{{{', '.join(feed)}}}" for feed in feeds], "]")
        else:
            yield from _listing("feed = {", feeds[0], "}")

    def _right_answer(self) -> Iterator[str]:
        expected = [self.outcome.reference.expected[name] for name in self.checks]
        if self.source.runnable:
            fetches = one_or_list([repr(split_name(name)[0]) for name in self.checks])
            yield "tf.config.optimizer.set_experimental_options({'disable_meta_optimizer': True})"
            if self.run > 1:
                yield "session = tf.compat.v1.Session()"
                yield f"want = [session.run({fetches}, feed) for feed in feeds][-1]"
            else:
                yield f"want = tf.compat.v1.Session().run({fetches}, feed)"
        else:
            yield "# TensorFlow's CPU kernel lacks this layout or dilation. This is its answer for"
            yield "# the same data with the channels last, and zeros between the filter's taps."
            yield f"want = {one_or_list(list(map(array_source, expected)))}"
        yield "print('TensorFlow', tf.__version__, repr(want), flush=True)"

    def _convert(self) -> Iterator[str]:
        cell = self.outcome.cell
        options = cell.frontend.options(self.manifest.input_names, self.manifest.input_shapes)
        more = "".join(f", {option}={value!r}" for option, value in options.items())
        more += ", extension=EXTENSIONS" * bool(cell.frontend.extensible and self.outcome.extension)
        graph = "tf.compat.v1.get_default_graph()"
        if self.source.stripped:
            graph = "tf.compat.v1.train.export_meta_graph(strip_default_attrs=True).graph_def"
        yield f"tf.io.write_graph({graph}, '.', 'model.pb', as_text=False)"
        yield f"model = convert_model('model.pb'{more})"

    def _compile(self) -> Iterator[str]:
        cell = self.outcome.cell
        settings = {"INFERENCE_PRECISION_HINT": self.outcome.environment.precision_hint}
        if any(found.check == "timeout" for found in self.findings):
            yield "faulthandler.dump_traceback_later(120, exit=True)  # it hangs"
        yield "os.chdir(tempfile.mkdtemp())"
        yield from self._convert()
        yield f"ov.save_model(model, 'model.xml', compress_to_fp16={cell.precision.compressed})"
        yield f"compiled = ov.Core().compile_model('model.xml', {cell.device!r}, {settings!r})"

    def _infer(self) -> Iterator[str]:
        reference, actual = self.outcome.reference, self.outcome.actual
        loop = []
        if any(value.dtype == BFLOAT16 for value in reference.inputs.values()):
            tensor = "ov.Tensor(x.reshape(-1).view('f2'), list(x.shape), ov.Type.bf16)"
            loop.append(
                f"feed = {{name: {tensor} if x.dtype.name == 'bfloat16' else x "
                "for name, x in feed.items()}"
            )
        ops = self.manifest.source.ops if self.manifest.source else ()
        piped = any(op.startswith(("QueueDequeue", "IteratorGetNext")) for op in ops)
        if piped:
            loop += [
                "# What a queue or an iterator delivers is an input, with a second :0 to its name.",
                "feed = {port: x for port in compiled.inputs for name, x in feed.items() "
                "if port.names & {name, name + ':0'}}",
            ]
        loop += [
            f"request.get_tensor(compiled.output({self._port(name)})).data[...] = {POISON}"
            "  # shows what is never written"
            for name in self.checks
            if name in actual and _left_unwritten(actual[name], reference.expected[name])
        ]
        raw = ", decode_strings=False" * any(
            x.dtype.kind == "S" for x in reference.expected.values()
        )
        if self.run > 1 and any(found.check == "crash" for found in self.findings):
            # As the run did. Given arrays, infer() manages the memory in another way.
            loop += ["for name, x in feed.items():", "    request.set_tensor(name, ov.Tensor(x))"]
            loop.append(f"results = request.infer(None{raw})")
        else:
            shared = ", share_inputs=True" * piped  # a misfit is then refused in the run's words
            loop.append(f"results = request.infer(feed{shared}{raw})")
        yield "request = compiled.create_infer_request()"
        yield from ["for feed in feeds:", *(f"    {x}" for x in loop)] if self.run > 1 else loop

    def _port(self, name: str) -> str:
        """A sole output may have lost its name."""
        alone = len(split_runs(self.outcome.reference.expected)[0]) == 1
        return "0" if alone else repr(self._tensor(name))

    def _read(self, name: str) -> str:
        """OpenVINO labels bfloat16 data as float16."""
        dtype = self.outcome.actual.get(name, self.outcome.reference.expected[name]).dtype
        view = f".view({BFLOAT16_SOURCE})" if dtype == BFLOAT16 else ""
        return f"results[{self._port(name)}]{view}"

    def _assertions(self, name: str, index: str) -> Iterator[str]:
        checks, expected = self.checks[name], self.outcome.reference.expected[name]
        actual = self.outcome.actual.get(name, expected)
        got, want, label = f"got{index}", f"want{index}", split_name(name)[0].removesuffix(":0")
        if expected.dtype.kind == "S":
            want = f"np.array({want}, bytes)"
        elif expected.dtype.names:
            want += f"[{expected.dtype.names[0]!r}]"
        tests = {}
        if "dtype" in checks:
            part = "dtype.kind" if expected.dtype.kind == "S" else "dtype"
            tests["dtype"] = f"{got}.{part} == {want}.{part}"
        if "shape" in checks:
            tests["shape"] = f"{got}.shape == {want}.shape"
        elif actual.shape != expected.shape and actual.size >= expected.size:  # known already
            padded = actual.size > expected.size and actual.ndim == expected.ndim
            got += f"[tuple(map(slice, {want}.shape))]" if padded else f".reshape({want}.shape)"
        if "values" in checks:
            tests["values"] = self._same_values(name, got, want)
        for check, test in tests.items():
            yield f"assert {test}, {f'{label}: wrong {check}'!r}"

    def _same_values(self, name: str, got: str, want: str) -> str:
        expected, actual = self.outcome.reference.expected[name], self.outcome.actual.get(name)
        unwritten = actual is not None and _left_unwritten(actual, expected)
        by_promise = not any(f" is {POISON}" in found.message for found in self.findings)
        if self.manifest.promised_by and by_promise and unwritten and np.all(actual == POISON):
            return f"not np.all({got} == {POISON})"  # a right answer need not be TensorFlow's
        if not (is_float(expected) or name in self.bounds):
            return f"np.array_equal({got}, {want})"
        if expected.dtype.itemsize < 4:  # in which NumPy's own arithmetic would round
            got, want = f"np.float32({got})", f"np.float32({want})"
        bound = self.bounds.get(name, np.zeros(()))
        comparable = actual is not None and actual.shape == expected.shape
        with np.errstate(all="ignore"):
            widest = _rounded_up(bound.max(initial=0))
            wide = [x.astype(np.complex128) for x in (actual, expected) if x is not None]
            if comparable and np.allclose(wide[0], wide[1], 0, widest, equal_nan=True):
                if np.array_equal(wide[0], wide[1], equal_nan=True):  # a zero's sign is wrong
                    same = f"np.array_equal({got}, {want}, equal_nan=True)"
                    return (
                        f"{same} and np.all((np.signbit({got}) == np.signbit({want}))[{want} == 0])"
                    )
                widest = _rounded_up(bound)  # one tolerance for all would let the fault through
        if not widest.any():
            return f"np.array_equal({got}, {want}, equal_nan=True)"
        atol = array_source(widest) if widest.ndim else values_source(widest)
        return f"np.allclose({got}, {want}, rtol=0, atol={atol}, equal_nan=True)"


def run_of(finding: Finding) -> int:
    number = finding.message.removesuffix(" of the same model)").rpartition(" (run ")[2]
    return int(number) if number.isdecimal() else 1


def _left_unwritten(actual: Array, expected: Array) -> bool:
    if actual.shape != expected.shape or actual.dtype.kind in "Sb":
        return False
    return bool(np.any((actual == POISON) & (plain(expected) != POISON)))


def _rounded_up(bound: Array) -> Array:
    """To three digits, which keeps the script short and the tolerance no tighter than it was."""
    digits = [float(f"{value * 1.005:.3g}") for value in np.ravel(bound)]
    return np.reshape(digits, np.shape(bound))


def one_or_list(items: list[str]) -> str:
    return items[0] if len(items) == 1 else f"[{', '.join(items)}]"


def _listing(opening: str, items: list[str], closing: str) -> list[str]:
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= 110 or len(items) == 1:
        return [line]
    return [opening, *(f"    {item}," for item in items), closing]
