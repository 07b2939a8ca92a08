from common.describe import Choice, OneOf, Op, Tensor
from common.describe.texts import each_of

TEXTS = each_of(
    "", "banana", "Ab ab  AB", "a, b! (c)?", " 12 + 345 ", "line\nend\n", "café 日本 ٣\u00a0🙂",
    "a" * 70 + "b",
)  # fmt: skip
RULES = dict(
    literal=("a", "<>"),
    punctuation=(r'[!"#$%&()\*\+,-\./:;<=>?@\[\\\]^_`{|}~\']', ""),  # as TextVectorization strips
    groups=("([a-z])([a-z])", r"\2\1"),
    ends=("^ +| +$", ""),
    any_case=("(?i)ab", "x"),
)
# Where RE2, which TensorFlow uses, parts from other engines.
DIALECT = dict(
    whole_match=("[0-9]+", r"<\0>"),
    dollar=("(a)", "$1"),
    backslash=("a", r"\\"),
    empty_match=("a*", "-"),
    last_newline=("d$", "D"),
    ascii_classes=(r"\w+|\s", "_"),
    any_character=(".", "x"),
    unicode_class=(r"\p{Han}", "h"),
)


def derive(rule: str) -> dict[str, str]:
    pattern, rewrite = (RULES | DIALECT)[rule]
    return {"pattern": pattern, "rewrite": rewrite}


OP = Op(
    text=Tensor(["string"], rank=(0, 3), values=TEXTS),
    rule=Choice(*RULES),
    replace_global=OneOf(True, False),
    derive=derive,
    picked=[*(dict(rule=rule) for rule in DIALECT), dict(replace_global=False)],
    bench=[dict(shape=(1024, 26), rule="punctuation")],
)
