import numpy as np

from common.core.tensors import Array, Arrays
from common.describe import Choice, OneOf, Pattern, Rewrite, Tensor
from common.describe.constants import spread

FORMS = {
    "keras": "PReluFusionNegReluMulAdd",
    "negated": "PReluFusionNegativeAdd",
    "subtracted": "PReluFusionNegativeSub",
    "times_minus_one": "PReluFusionMultiplyAdd",
    "times_minus_one_subtracted": "PReluFusionMultiplySub",
    "abs": "PReluFusionAbsSubMulMulAdd",
}
LEAKY = dict(form="maximum", slopes="scalar")


def derive(x: Array, slopes: str, first: float) -> Arrays:
    shape = spread(x.shape, slopes)
    steps = np.arange(np.prod(shape, dtype=int)).reshape(shape)
    return {"slope": np.asarray(first + steps / 8, x.dtype)}


OP = Pattern(
    *(Rewrite(name, shows="ir:PRelu", on=dict(form=form)) for form, name in FORMS.items()),
    Rewrite("LeakyReluFusion", shows="ir:PRelu", on=LEAKY),
    x=Tensor(("float32", "float16"), shapes=[(2, 4, 67), (1, 3, 2, 3)]),
    form=OneOf(*FORMS, "maximum"),
    slopes=Choice("row", "scalar", "column", "higher"),
    first=Choice(0.25, 1.5),
    tap=OneOf(False, True),
    derive=derive,
    const=["slope"],
    rounds=True,
    picked=[
        LEAKY | dict(first=1.5),
        LEAKY | dict(slopes="higher"),
        dict(form="subtracted", tap=True),
        dict(form="times_minus_one_subtracted", tap=True),
    ],
    nightly=[LEAKY | dict(first=-2), dict(shape=(3, 3), slopes="column"), dict(slopes="doubling")],
    bench=[dict(shape=(1, 56, 56, 64))],
)
