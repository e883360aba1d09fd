"""Say how a result differs from the solution's. Only public examples show their numbers."""

from __future__ import annotations

import math
import operator
from typing import NamedTuple

from assignment.kinds.comparison.checks.values import (
    Difference,
    Path,
    described,
    factor_between,
    floats,
    index_of,
    mismatches,
)
from assignment.kinds.comparison.evidence import Value
from assignment.kinds.comparison.examples import SeededExample, drawn_numbers
from assignment.spec.inputs import Built, Collection, Drawn, DrawnDataset, Input, Written
from assignment.spec.records import Shape
from assignment.text import shortened

MAX_SHOWN = 16  # numbers of an input
NO_RETURN_HINT = "`print` only shows a value. Does the function always reach a `return`?"


class Explanation(NamedTuple):
    """The words of a finding, before its example and its line are added."""

    mistake: str
    expected: str
    found: str
    hint: str


def situation(seeded: SeededExample, *, with_values: bool = True) -> str:
    """Which example this is, with enough of its inputs to try it again."""
    example = seeded.example
    which = f"example {seeded.number}" if seeded.public else "a hidden example"
    about = f" ({example.about})" if example.about else ""
    sizes = (math.prod(it.shape) for it in example.inputs.values() if hasattr(it, "shape"))
    with_values &= sum(size for size in sizes if size <= MAX_SHOWN) <= 2 * MAX_SHOWN
    inputs = ", ".join(
        f"`{name}` {_input(name, given, seeded, with_values and seeded.public)}"
        for name, given in [*example.arguments.items(), *example.inputs.items()]
    )
    return f"on {which}{about}" + (f", with {inputs}" if inputs else "")


def _input(name: str, given: Input, seeded: SeededExample, with_values: bool) -> str:
    match given:
        case DrawnDataset():
            return f"of {given.size} items"
        case Written() if with_values and math.prod(given.shape) <= MAX_SHOWN:
            return f"= {given.values}"
        case Drawn(dtype=None) if with_values and 0 < given.numbers <= MAX_SHOWN:
            return f"= {_nested(drawn_numbers(given, seeded.stream(name)), given.shape)}"
        case Drawn() | Written():
            return f"of shape {given.shape}"
    return f"= {shortened(_outline(given), 100)}" if seeded.public else "given"


def _outline(given: Input) -> str:
    match given:
        case Drawn() | Written():
            return f"<shape {given.shape}>"
        case Built():
            return f"{given.maker.rpartition('.')[2]}({', '.join(map(_outline, given.arguments))})"
        case Collection():
            items = ", ".join(map(_outline, given.items))
            return f"({items})" if given.make == "tuple" else f"a generator of {items}"
        case list():
            return f"[{', '.join(map(_outline, given))}]"
        case dict():
            return "{" + ", ".join(f"{key!r}: {_outline(it)}" for key, it in given.items()) + "}"
    return repr(given)


def _nested(numbers: list[float], shape: tuple[int, ...]) -> str:
    if not shape:
        return str(numbers[0]) if isinstance(numbers[0], bool) else f"{numbers[0]:.4g}"
    size = len(numbers) // shape[0]
    rows = (_nested(numbers[at : at + size], shape[1:]) for at in range(0, len(numbers), size))
    return f"[{', '.join(rows)}]"


def part_name(whole: str, path: Path) -> str:
    steps = (str(step) if str(step).startswith(".") else f"[{step!r}]" for step in path)
    return whole + "".join(steps)


def explain(
    difference: Difference, seeded: SeededExample, tolerance: float, whole: str
) -> Explanation:
    """`whole` names the thing that `difference.path` indexes, such as "result"."""
    name = part_name(whole, difference.path)
    expected, found = difference.expected, difference.found
    if found.type == "NoneType" and not difference.path:
        return Explanation(
            "no return", described(expected), "None: the function returns nothing", NO_RETURN_HINT
        )
    if difference.kind == "numbers":
        return _numbers(difference, seeded, tolerance, name)
    if difference.kind == "type":
        hint = "the values are right. The docstring says which type and dtype they must have"
        return Explanation("wrong type", f"`{name}` is {_typed(expected)}", _typed(found), hint)
    if difference.kind == "text" and name.endswith(".requires_grad"):
        wanted, given = (str(each.text).strip("'") for each in (expected, found))
        hint = "read in the docstring what your code must change, and what it must leave as it is"
        return Explanation("wrong setting", f"`{name}` is {wanted}", given, hint)
    if difference.kind == "text":
        wanted = f"`{name}` = {expected.text}" if seeded.public else f"a different `{name}`"
        return Explanation("wrong values", wanted, described(found), _hint(seeded))
    return Explanation(
        "wrong shape" if difference.kind == "shape" else "wrong form",
        f"`{name}` is {described(expected)}",
        described(found),
        NO_RETURN_HINT if found.type == "NoneType" else _shape_hint(expected.shape, found.shape),
    )


def _typed(value: Value) -> str:
    sort = "NumPy array" if value.type == "ndarray" else value.type
    return f"a {sort} of dtype {value.dtype}" if value.dtype else f"a {sort}"


def _shape_hint(wanted: Shape | None, given: Shape | None) -> str:
    if wanted is None or given is None:
        return "compare what you return with the docstring"
    if [size for size in wanted if size != 1] == [size for size in given if size != 1]:
        return "only axes of length 1 differ. Look at `keepdim`, `squeeze` and `unsqueeze`"
    if not wanted:
        return "the result must be one number. How does the docstring combine the values?"
    if len(wanted) == 1 != len(given):
        return "`dim` names the axes that a sum or a mean removes. With no `dim`, it removes all"
    if sorted(given) == sorted(wanted):
        return "the sizes are right, but the axes are in another order"
    # Three axes may also be (batch, time, features). Then only one of them tends to be wrong.
    is_image = len(wanted) > 3 or all(map(operator.ne, given[-2:], wanted[-2:]))
    if is_image and len(given) == len(wanted) > 2 and given[:-2] == wanted[:-2]:
        return "the height or the width is wrong. Look at the padding, the stride and any slices"
    return "compare your result with the docstring. Print the shape after each step"


def _numbers(
    difference: Difference, seeded: SeededExample, tolerance: float, name: str
) -> Explanation:
    wanted, given = floats(difference.expected), floats(difference.found)
    broken = [position for position in difference.wrong if not math.isfinite(given[position])]
    position = (broken or difference.wrong)[0]
    if index := index_of(position, difference.expected.shape or ()):
        name += f"[{', '.join(map(str, index))}]"
    shown, found = _told_apart(wanted[position], given[position])
    if "bool" in (difference.expected.dtype, difference.expected.type):
        shown, found = ({"0": "False", "1": "True"}.get(text, text) for text in (shown, found))
    expected = f"`{name}` = {shown}" if seeded.public else f"a different `{name}`"
    if len(given) > 1:
        found += f"; {len(difference.wrong)} of {len(given)} values differ"
    if broken and all(map(math.isfinite, wanted)):
        hint = (
            seeded.example.hint
            or "is a number too large for a float? Do you divide by 0, or take the log of 0?"
        )
        return Explanation("not finite", expected, found, hint)
    # Wrong first weights also scale or shift a result, although the formula is right.
    pattern = None if seeded.example.weights == "own" else _pattern(difference, tolerance)
    mistake, hint = pattern or ("wrong values", _hint(seeded))
    return Explanation(mistake, expected, found, hint)


def _told_apart(wanted: float, given: float) -> tuple[str, str]:
    digits = 8 if math.isclose(wanted, given, rel_tol=3e-4) else 5
    if f"{wanted:.{digits}g}" == f"{given:.{digits}g}":  # large integers
        digits = 17
    return f"{wanted + 0:.{digits}g}", f"{given + 0:.{digits}g}"  # -0.0 + 0 is 0.0


def _hint(seeded: SeededExample) -> str:
    return seeded.example.hint or "calculate a very small example on paper, and compare each step"


def _pattern(difference: Difference, tolerance: float) -> tuple[str, str] | None:
    """The mistake and its hint, if the whole result is off in one simple way."""
    wanted, given = floats(difference.expected), floats(difference.found)
    shape = difference.expected.shape or ()

    def matches(guess: list[float], within: float = 1) -> bool:
        return not mismatches(guess, given, min(tolerance, within))

    if matches([-value for value in wanted]):
        return "wrong sign", "the values are right, but plus and minus are swapped"
    if len(shape) == 2 and shape[0] == shape[1] and matches(_transposed(difference.expected)):
        return (
            "transposed",
            "rows and columns are swapped. What does the docstring say about the rows?",
        )
    if len(wanted) > 1 and matches([value * value for value in wanted]):
        return "squared", "each value is the square of the right one, as a variance is"
    factor = factor_between(wanted, given) or 1
    # One number is always some multiple of another; only a whole multiple suggests a sum.
    is_sum = factor > 1.5 and math.isclose(factor, round(factor), rel_tol=1e-4)
    convincing = len(wanted) > 3 or (is_sum and not difference.expected.whole)
    if convincing and matches([factor * value for value in wanted], abs(factor - 1) / 20):
        return "scaled", "every value is wrong by the same factor. Should you divide, and by what?"
    if len(wanted) > 3 and matches([value + given[0] - wanted[0] for value in wanted]):
        return (
            "offset",
            "every value is wrong by the same amount. Is something added, such as a bias?",
        )
    if len(shape) > 2 and min(shape[-2:]) > 2 and _on_border(difference.wrong, shape):
        return "wrong border", "only the border is wrong. Which values should the padding have?"
    return None


def _transposed(matrix: Value) -> list[float]:
    values, side = floats(matrix), (matrix.shape or (0,))[0]
    return [values[column * side + row] for row in range(side) for column in range(side)]


def _on_border(positions: tuple[int, ...], shape: tuple[int, ...]) -> bool:
    indices = (index_of(position, shape) for position in positions)
    return all(i[-1] in (0, shape[-1] - 1) or i[-2] in (0, shape[-2] - 1) for i in indices)
