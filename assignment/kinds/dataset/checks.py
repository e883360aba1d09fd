"""The checks of a data set. Its items are compared only once its length is right."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from assignment.kinds.common.checks import Blocked, Check, first
from assignment.kinds.comparison.checks.case import ExampleCase, Pair
from assignment.kinds.comparison.checks.values import FloatRule, described, side_by_side
from assignment.kinds.comparison.checks.wording import Explanation, part_name
from assignment.kinds.comparison.evidence import Value
from assignment.spec.inputs import DrawnDataset
from assignment.spec.result import Finding

NO_LABELS = ("bool", "bool_", "int8", "int16", "int32")  # torch's losses refuse a batch of these


def length(case: ExampleCase) -> list[Finding]:
    return first(chain(case.misuse(), _wrong_lengths(case)))


def items(case: ExampleCase) -> list[Finding]:
    if length(case):
        raise Blocked
    return first(fault for pair in case.pairs for fault in _item_faults(case, pair))


def _item_faults(case: ExampleCase, pair: Pair) -> Iterator[Finding | None]:
    _, call, reference = pair
    yield case.crash(pair)
    # A model refuses a batch of wider floats, unless its student works in float64 throughout.
    float_rule: FloatRule = "or wider" if case.job.program.in_float64 else "same"
    yield case.mismatch(pair, call.result, "data", float_rule)
    # The type of a label decides the dtype of a batch.
    for path, wanted, label in side_by_side(reference.result, call.result):
        if case.task.types and _is_integer(wanted) and not _is_integer(label):
            expected = f"`{part_name('data', path)}` is one integer, as an `int` or in int64"
            number = f"a number of type {label.dtype or label.type}"
            found = described(label) if label.shape else number
            hint = "a loss uses a label as a position. `/` gives a float, and `==` gives a bool"
            yield case.finding_on(pair, Explanation("wrong type", expected, found, hint))
    if len(reference.outcomes) == 1 and not reference.has_more_outcomes:
        for later in call.outcomes[1:]:
            if finding := case.mismatch(pair, later.value, "data"):
                hint = "the first reading was right. Does `__getitem__` change what is stored?"
                finding = finding.with_note(", when the item is read a second time")
                yield finding.replace(mistake="item changes", hint=hint)


def _is_integer(value: Value) -> bool:
    return value.whole and value.shape == () and (value.dtype or value.type) not in NO_LABELS


def _wrong_lengths(case: ExampleCase) -> Iterator[Finding]:
    for pair in case.pairs:
        seeded, call, reference = pair
        if call.length is None and (crash := case.crash(pair)):
            yield crash
        elif call.length != reference.length:
            expected = f"a length of {reference.length}" if seeded.public else "a different length"
            hint = seeded.example.hint or "count only the items that this data set keeps"
            given = seeded.example.inputs.values()
            if any(isinstance(each, DrawnDataset) and each.size == call.length for each in given):
                hint = "this is the length of the whole source. Is your condition ever False?"
            explanation = Explanation("wrong length", expected, str(call.length), hint)
            yield case.finding_on(pair, explanation, call.length_at)


CHECKS: dict[str, Check[ExampleCase]] = {
    "length": Check("the data set has the right number of items", length),
    "items": Check("every item is right, and in the right order", items),
}
