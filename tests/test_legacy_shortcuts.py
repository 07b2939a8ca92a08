"""What is done to make Model Optimizer faster must not change what it makes."""

from helpers import write

FUSED, WITH_BODIES = "swish_by_hand-float32-3x67", "if_else-float32-3x4x5"
BOTH_WAYS = """
    from pathlib import Path

    import layercheck
    import openvino as ov
    from openvino.tools.mo import convert_model

    def convert_into(folder):
        for graph in Path("cache").rglob("graph.pb"):
            model = convert_model(str(graph), use_legacy_frontend=True)
            ov.save_model(model, f"{folder}/{graph.parent.name}.xml")

    convert_into("plain")
    import common.engines.frontends.legacy
    convert_into("shortened")
    """


def test_the_ir_is_the_same_to_the_byte(space, legacy_bin):
    flags = ["--frontend=legacy", "--cache-dir=cache", f"--case={FUSED}", f"--case={WITH_BODIES}"]
    done = space.run("test", "swish_by_hand", "if_else", "-n0", *flags, bin=legacy_bin)
    assert done.code == 0, done.text
    done = space.call(legacy_bin / "python", write(space.folder / "both_ways.py", BOTH_WAYS))
    assert done.code == 0, done.text
    plain, shortened = (
        {file.name: file.read_bytes() for file in (space.folder / name).iterdir()}
        for name in ("plain", "shortened")
    )
    assert plain == shortened
    assert b'type="Swish"' in plain[f"{FUSED}.xml"]
    assert b"<then_body>" in plain[f"{WITH_BODIES}.xml"]
