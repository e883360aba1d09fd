"""Inputs and results of every form, with their gradients, changes and precision."""

import pytest

from assignment.errors import UserError
from assignment.kinds.lab import read_lab
from tests.kinds.judging import OneTask

VECTOR = {"make": "normal", "shape": [6]}
PAIR = {"make": "tuple", "items": [VECTOR, {"scale": 2, "inner": [VECTOR | {"as": "numpy"}]}]}
WEIGHTS = [VECTOR | {"as": "parameter"}]
LAYER = {"make": "object", "from": "torch.nn.Linear", "arguments": [6, 2]}


def function(body):
    return "def answer(x):\n" + "".join(f"    {line}\n" for line in body.split("; "))


def task(solution, given=VECTOR, **keys):
    contract = {"kind": "function", "examples": [{"inputs": {"x": given}}]} | keys
    return OneTask(contract, function(solution))


@pytest.mark.parametrize(
    ("given", "fact"),
    [
        (VECTOR | {"dtype": "float16"}, "x.dtype == torch.float16"),
        (VECTOR | {"dtype": "complex64"}, "x.imag.abs().min() > 0"),
        (VECTOR | {"as": "numpy"}, "x.dtype == np.float64"),
        (VECTOR | {"as": "list"}, "type(x[0]) is float"),
        (VECTOR | {"as": "parameter", "grad": VECTOR}, "x.requires_grad and x.grad.ne(x).all()"),
        ({"make": "tensor", "values": [True, False]}, "x.dtype == torch.bool"),
        ({"make": "integers", "shape": [2], "dtype": "uint8"}, "x.dtype == torch.uint8"),
        ({"make": "mask", "shape": [2, 2], "lengths": [1, 2]}, "x.tolist() == [[1, 0], [1, 1]]"),
        ({"make": "generator", "items": [1, 2]}, "[*x, *x] == [1, 2]"),
        ({"make": "normal", "shape": [0, 4]}, "x.shape == (0, 4) and x.is_floating_point()"),
        ({"make": "tensor", "values": [0, "-.inf"]}, "x[1] == -math.inf"),
        ({"make": "object", "from": "math.cos", "call": False}, "x is math.cos"),
        (PAIR, "type(x) is tuple and x[1]['inner'][0].shape == (6,)"),
        (LAYER | {"keywords": {"bias": False}}, "x.bias is None"),
    ],
)
def test_an_input_is_made_as_declared(given, fact):
    assert task(f"return bool({fact})", given).reference.own.calls[0].result.numbers == (1,)


@pytest.mark.parametrize(
    ("given", "solution", "answer", "mistakes"),
    [
        (VECTOR, "return x.mean()", "return torch.tensor(x.mean().item())", ["no gradient"]),
        (VECTOR, "return x * x", "return x * x.detach()", ["wrong gradient"]),
        (VECTOR, "return x * x.detach()", "return x * x", ["wrong gradient"]),
        (VECTOR | {"requires_grad": False}, "return x * x", "return x * x.detach()", []),
        (VECTOR, "return x.argmax()", "return np.argmax(x.numpy())", []),
        (VECTOR, "return {'a': x, 'b': 2 * x}", "return {'b': x + x, 'a': x}", []),
        (VECTOR, "return x * (1 - 1e-5)", "return x", ["scaled"]),
        (VECTOR, "return x / 3", "return x * torch.tensor(1 / 3, dtype=torch.float32)", []),
        (VECTOR, "return x @ x", "return x @ torch.eye(6, dtype=torch.float32) @ x", []),
        (VECTOR, "return x.argsort()", "return x.argsort().float()", ["wrong type"]),
        (VECTOR, "return torch.fft.fft(x)", "return torch.fft.fft(x).conj()", ["wrong sign"]),
        ({"make": "tensor", "values": ["nan", 1]}, "return x.isnan()", "return x != x", []),
        (1, "return {(x, 2): b'a'}", "return {(np.int64(x), 2): b'a'}", []),
        (1, "return {x: 2}", "return {str(x): 2}", ["wrong form"]),
        (1, "return {x, 2, 30}", "return {30, 2, x}", []),
        (1, "return 'a' * 999 + 'b'", "return 'a' * 999 + 'c'", ["wrong values"]),
        (1, "return [2, 1, 1]", "return [2, 1, 2]", ["wrong values"]),
        (LAYER, "return x.bias + 1", "x.eval().bias.sum().backward(); return x.bias + 1", []),
        (LAYER, "return x.bias + 1", "return x.bias.detach() + 1", ["no gradient"]),
        (VECTOR, "return x + 1", "x += 1e-3; y = x + 0.999; x -= 1e-3; return y", []),
        (2, "yield from range(x)", "return (0, 1)", []),
        (VECTOR, "x.mul_(2)", "x += x; return 'anything'", []),
        (VECTOR, "x.mul_(2)", "x = 2 * x", ["argument not changed"]),
        (VECTOR, "x.mul_(2); return 1", "x.mul_(3); return 1", ["scaled"]),
        ([3, 1, 2], "return sorted(x)", "x.sort(); return x", ["changes argument"]),
        (PAIR, "return x[0] * 2", "x[1]['inner'][0] += 1; return x[0] * 2", ["changes argument"]),
        (PAIR, "return x[0] * 2", "return x[0] * x[1].pop('scale')", ["changes argument"]),
        (WEIGHTS, "x[0].data *= 2", "x[0].data = 2 * x[0].data", []),
        (WEIGHTS, "x[0].data *= 2", "x[0] = nn.Parameter(2 * x[0])", ["parameter replaced"]),
        (WEIGHTS, "x[0] = nn.Parameter(2 * x[0])", "x[:] = [nn.Parameter(x[0] * 2)]", []),
        (WEIGHTS, "x[0] = nn.Parameter(2 * x[0])", "x[0].data *= 2", []),
        (VECTOR, "x.mul_(2)", "torch.set_grad_enabled(False); x *= 2", ["gradients left off"]),
        (1, "return 10**9", "return 10**9 + 1", ["wrong values"]),
        (LAYER, "x.requires_grad_(False)", "x.weight.requires_grad = False", ["wrong setting"]),
        (LAYER, "x.bias.data.zero_()", "x.bias = nn.Parameter(torch.zeros(2))", []),
    ],
)
def test_what_is_compared_by_default(given, solution, answer, mistakes):
    assert task(solution, given).mistakes(function(answer)) == mistakes


def lab_with(folder, lab_format, given):
    tasks = f"{{f: {{kind: function, title: t, examples: [inputs: {{x: {given}}}]}}}}"
    (folder / "lab.yaml").write_text(f"{lab_format}name: a\ntitle: a\ntasks: {tasks}\n")
    return read_lab(folder).tasks["f"]


@pytest.mark.parametrize("lab_format", ["", "format: 1\n"])
def test_a_lab_of_format_1_keeps_its_checks_and_its_verdicts(tmp_path, lab_format):
    assert lab_with(tmp_path, lab_format, [1, 2]).checks == ("values",)
    assert lab_with(tmp_path, "format: 2\n", [1, 2]).checks == ("values", "arguments")
    old = OneTask(lab_with(tmp_path, lab_format, VECTOR).model_dump(), function("return 2 * x"))
    assert old.mistakes(function("return (2.001 * x.numpy()).tolist()")) == []


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"shape": [2]}, "needs `make`"),
        ([{"make": "norml", "shape": [2]}], r"inputs.x\[0\]: unknown make .*did you mean `normal`"),
        (VECTOR | {"grad": {"make": "normal", "shape": [5]}}, "same shape"),
        (VECTOR | {"as": "array"}, "allowed: tensor, parameter, numpy, list"),
        ({"make": "mask", "shape": [2, 3], "lengths": [4, 1]}, "2 numbers, each 3 at most"),
    ],
)
def test_a_mistake_in_an_input_is_named(tmp_path, given, message):
    with pytest.raises(UserError, match=message):
        lab_with(tmp_path, "format: 2\n", given)
