"""The engines, device and kernels that a verdict was reached on."""

import msgspec


class Environment(msgspec.Struct, frozen=True):
    openvino: str
    tensorflow: str | None
    device_name: str
    device: str = "CPU"
    driver: str | None = None
    tokenizers: str | None = None
    emulated: bool = False
    precision_used: str | None = None
    python: str = ""
    platform: str = ""
    isa: str | None = None  # the instruction set that --isa held OpenVINO to
    kernels: str | None = None  # the widest set that OpenVINO's CPU kernels could then use
    vnni: bool = False  # whether they could use the instructions that add 8-bit products in 32 bits
    default_precision: str | None = None  # what the device computes in when it is given no hint
    precision_hint: str | None = None  # what the cell asks it for, which it may ignore
    # The plugin may quantise a float layer's input for int8 weights, in groups of this size.
    dynamic_quantisation: int | None = None  # 0 is off
    litert: str | None = None
    build: str | None = None  # a digest of OpenVINO's libraries; two builds may share a version

    @property
    def release(self) -> str:
        return self.openvino.partition("-")[0]

    @property
    def setup(self) -> tuple[object, ...]:
        engines = self.openvino, self.tensorflow
        return *engines, self.isa, self.device, self.device_name, self.driver, self.emulated

    def matches(self, other: "Environment") -> bool:
        """Whether a verdict from one may replace one from the other. What is unknown matches."""
        same_build = self.build == other.build or None in (self.build, other.build)
        return (self.setup == other.setup and same_build) or UNKNOWN_ENVIRONMENT in (self, other)


class Machine(msgspec.Struct, frozen=True):
    """What a cell runs on, as a worker found it."""

    environment: Environment
    libraries: list[str]  # the native libraries that were loaded


UNKNOWN_ENVIRONMENT = Environment("unknown", None, "unknown")  # when no case reached OpenVINO
