from common.describe import OneOf, Op, Tensor
from common.describe.texts import each_of

# A and Z with their neighbours in ASCII, and letters that have case only in Unicode.
MIXED = each_of("", "@AZ[`az{", "CamelCase 42", "ÀÉÎ Ñ", "ПРИВЕТ", "日本", "🙂X", "X" * 70 + "Y")
# Lowering is not folding: it keeps ß and ligatures, and minds where in a word a sigma is.
FOLDING = each_of("Straße", "ΟΔΟΣ", "ﬁn", "İ", "µ")

OP = Op(
    text=Tensor(["string"], rank=(0, 3), values=MIXED, families={"folding": FOLDING}),
    encoding=OneOf(ascii="", utf8="utf-8"),
    picked=[dict(encoding="utf8", values=values) for values in ("ordinary", "folding")],
    bench=[dict(shape=(1024, 26))],
)
