"""Compare two results by what they hold, whether tensors, arrays, lists or plain numbers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from assignment.kinds.comparison.evidence import Value, as_stored
from assignment.spec.layers import LEAST_MASK
from assignment.spec.records import Shape

EXACT = 1e-6  # the tolerance for integers that an answer gives as floats
NOISE = 1e-7  # what float32 arithmetic leaves of an exact zero
FLOAT32_ERROR = 2e-5  # more than this is unusual
MOST_ROUNDING = 1e-3

Path = tuple[int | str, ...]  # to a part of a result
FloatRule = Literal["same", "or wider", "any"]  # the dtypes that may stand for a float


@dataclass(frozen=True)
class Difference:
    """The first part of a result that is not as expected."""

    kind: Literal["form", "shape", "numbers", "text", "type"]
    path: Path
    expected: Value
    found: Value
    wrong: tuple[int, ...] = ()  # positions in the flat array


def difference(
    expected: Value, found: Value, tolerance: float, noise: float = NOISE, path: Path = ()
) -> Difference | None:
    if expected.parts is not None:
        pairs = _paired_parts(expected, found)
        if pairs is None:
            return Difference("form", path, expected, found)
        inner = (difference(want, got, tolerance, noise, (*path, key)) for key, want, got in pairs)
        return next(filter(None, inner), None)
    if expected.shape is None:
        is_same = expected.text == found.text and expected.digest in (None, found.digest)
        return None if is_same else Difference("text", path, expected, found)
    array = as_array(found)
    if array is None:
        return Difference("form", path, expected, found)
    lone_number = expected.shape == () and len(array.numbers or ()) == 1
    if array.numbers is None or (array.shape != expected.shape and not lone_number):
        return Difference("shape", path, expected, array)
    if expected.whole:
        tolerance = 0 if array.whole else EXACT
    wrong = mismatches(floats(expected), floats(array), tolerance, noise)
    return Difference("numbers", path, expected, array, wrong) if wrong else None


def type_difference(expected: Value, found: Value, float_rule: FloatRule) -> Difference | None:
    """The first array that is of another sort or dtype. A single number may be of any type."""
    for path, want, got in side_by_side(expected, found):
        if set(want.other_keys) != set(got.other_keys):
            return Difference("form", path, want, got)
        if want.shape and want.dtype and not _has_type_of(want, got, float_rule):
            return Difference("type", path, want, got)
    return None


def side_by_side(
    expected: Value, found: Value, path: Path = ()
) -> Iterator[tuple[Path, Value, Value]]:
    """The two values, and then all their parts that belong together, at any depth."""
    yield path, expected, found
    for key, want, got in (expected.parts and _paired_parts(expected, found)) or ():
        yield from side_by_side(want, got, (*path, key))


def _has_type_of(expected: Value, found: Value, float_rule: FloatRule) -> bool:
    may_differ = float_rule == "any" or (
        float_rule == "or wider" and _bits(found) > _bits(expected)
    )
    are_floats = not (expected.whole or found.whole)
    return found.type == expected.type and (
        found.dtype == expected.dtype or (may_differ and are_floats)
    )


def _bits(value: Value) -> int:
    return int("".join(filter(str.isdigit, value.dtype or "")) or 0)


def typical_size(numbers: list[float]) -> float:
    """The mean size, without a mask's value such as -1e9, which would hide all other errors."""
    sizes = [abs(value) for value in numbers if math.isfinite(value)]
    largest = max(sizes, default=0)
    others = [size for size in sizes if size < 0.99 * largest]
    if largest > LEAST_MASK and max(others, default=largest) < largest / 100:
        sizes = others
    return sum(sizes) / max(1, len(sizes))


def rounding_between(precise: Value, rough: Value) -> float:
    """The error of a float32 result, where the usual tolerance may not cover another answer's.

    A time embedding, for one, takes the sine of angles near 1,000. A larger error is no rounding.
    """
    expected, found = floats(precise), floats(rough)
    if len(expected) != len(found):
        return 0
    errors = (abs(expected[at] - found[at]) for at in mismatches(expected, found, FLOAT32_ERROR))
    error = max(errors, default=0)
    return error if error < MOST_ROUNDING * typical_size(expected) else 0


def mismatches(
    expected: list[float], found: list[float], tolerance: float, noise: float = NOISE
) -> tuple[int, ...]:
    """The positions that differ. Near zero, the tolerance follows the array's typical size."""
    slack = tolerance * typical_size(expected) / 10 + noise
    return tuple(
        position
        for position, (want, got) in enumerate(zip(expected, found, strict=True))
        if not math.isclose(want, got, rel_tol=tolerance, abs_tol=slack)
        and not (math.isnan(want) and math.isnan(got))
    )


def floats(value: Value) -> list[float]:
    if value.parts is not None:
        return [number for part in value.parts for number in floats(part)]
    return [float(number) for number in value.numbers or ()]


def as_array(value: Value) -> Value | None:
    """An array as it is, or a sequence of equal arrays stacked."""
    if value.shape is not None:
        return value
    if value.parts is None or value.keys is not None:
        return None
    rows = [as_array(part) for part in value.parts]
    arrays = [row for row in rows if row is not None and row.numbers is not None]
    shapes = {array.shape or () for array in arrays}
    if len(arrays) < len(rows) or len(shapes) > 1:
        return None
    numbers = tuple(number for array in arrays for number in array.numbers or ())
    shape, whole = (len(rows), *next(iter(shapes), ())), all(array.whole for array in arrays)
    return Value(type=value.type, shape=shape, numbers=numbers, whole=whole)


def as_number(value: Value) -> float | None:
    numbers = floats(value)
    return numbers[0] if len(numbers) == 1 and value.keys is None else None


def factor_between(expected: list[float], found: list[float]) -> float | None:
    """The number that `expected` is best multiplied by to give `found`, unless it is zero."""
    if len(expected) != len(found) or not any(expected):
        return None
    products = sum(want * got for want, got in zip(expected, found, strict=True))
    factor = products / max(sum(want * want for want in expected), 1e-300)
    return factor if factor and math.isfinite(factor) else None


def divided(value: Value, factor: float) -> Value:
    return value if factor == 1 else _mapped(value, lambda number: number / factor)


def zeroed(value: Value) -> Value:
    return _mapped(value, lambda _: 0)


def _mapped(value: Value, change: Callable[[float], float]) -> Value:
    if value.parts is not None:
        return value.replace(parts=tuple(_mapped(part, change) for part in value.parts))
    numbers = [as_stored(change(number)) for number in floats(value)]
    return value.replace(numbers=numbers) if numbers else value


def index_of(position: int, shape: Shape) -> tuple[int, ...]:
    return tuple(
        position // math.prod(shape[axis + 1 :]) % shape[axis] for axis in range(len(shape))
    )


def described(value: Value) -> str:
    if value.type.startswith("complex "):
        return f"a {value.type}"
    if value.keys and value.keys[0].startswith("."):  # the state of an argument
        return "a parameter" if ".grad" in value.keys else "a module or a data set"
    if value.keys is not None:
        return f"a {value.type} with the keys {', '.join(map(repr, _keys(value)[:20]))}"
    if value.parts is not None:
        return f"a {value.type} of {len(value.parts)} parts"
    if value.shape is None:
        return str(value.text)
    kind = "an array" if value.type == "ndarray" else f"a {value.type}"
    return f"{kind} of shape {value.shape}" if value.shape else "a single number"


class _Unquoted(str):
    def __repr__(self) -> str:
        return str(self)


def _keys(value: Value) -> list[str]:
    others = set(value.other_keys)
    return [_Unquoted(key) if key in others else key for key in value.keys or ()]


def _paired_parts(expected: Value, found: Value) -> list[tuple[int | str, Value, Value]] | None:
    wanted, given = expected.parts or (), found.parts
    if expected.keys is not None:
        by_key = dict(zip(found.keys or (), given or (), strict=False))
        if set(by_key) != set(expected.keys):
            return None
        return [(key, part, by_key[key]) for key, part in zip(_keys(expected), wanted, strict=True)]
    if found.shape and found.numbers and found.shape[0] == len(wanted):
        size = len(found.numbers) // len(wanted)
        rows = (found.numbers[row * size : (row + 1) * size] for row in range(len(wanted)))
        given = tuple(found.replace(shape=found.shape[1:], numbers=row) for row in rows)
    if given is None or found.keys is not None or len(given) != len(wanted):
        return None
    return list(zip(range(len(wanted)), wanted, given, strict=True))
