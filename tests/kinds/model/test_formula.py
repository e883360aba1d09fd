import random

import pytest

from assignment.kinds.model.formula import evaluate


def test_layer_functions_count_weights_and_biases():
    assert evaluate("affine(6, n) + conv(2, 5, 3, 3, 3)", {"n": 4}) == 7 * 4 + (2 * 27 + 1) * 5


@pytest.mark.parametrize(
    "formula",
    [
        "",
        "n +",
        "m",
        "1.5",
        "True",
        "1 / 2",
        "1 // 0",
        "9 ** 99",
        "affine(1)",
        "affine(a=1)",
        "\0",
        "__import__('os')",
        "n.real",
        "(" * 240 + "1" + ")" * 240,
        "1+" * 300 + "1",
        "(9**8)**8",
    ],
)
def test_anything_but_bounded_arithmetic_is_refused(formula):
    with pytest.raises(ValueError, match=r"formula|exponent"):
        evaluate(formula, {"n": 4})


def test_random_arithmetic_agrees_with_python():
    rng = random.Random(0)

    def build(depth):
        if not depth:
            return rng.choice([("n", 4), ("7", 7), ("12", 12)])
        (left, a), (right, b) = build(depth - 1), build(rng.randrange(depth))
        sign, value = rng.choice([("+", a + b), ("-", a - b), ("*", a * b)])
        return f"({left} {sign} {right})", value

    for _ in range(300):
        text, value = build(3)
        assert evaluate(text, {"n": 4}) == value


def test_random_text_gives_a_number_or_a_value_error():
    rng = random.Random(1)
    pieces = [
        "n",
        "3",
        "(",
        ")",
        "+",
        "*",
        "**",
        "//",
        ",",
        "affine(",
        "conv(",
        " ",
        "'",
        "\n",
        "-",
    ]
    numbers = 0
    for _ in range(5000):
        try:
            numbers += isinstance(evaluate("".join(rng.choices(pieces, k=3)), {"n": 4}), int)
        except ValueError:
            continue
    assert numbers > 20
