"""The checks of a module. The first thing that differs from the solution's is the one reported."""

from __future__ import annotations

import difflib
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from assignment.kinds.common.checks import Blocked, Check, first
from assignment.kinds.comparison.checks import observations
from assignment.kinds.comparison.checks.case import ExampleCase, Pair
from assignment.kinds.comparison.checks.gradients import wrong_gradient
from assignment.kinds.comparison.checks.values import difference, floats
from assignment.kinds.comparison.checks.wording import Explanation, situation
from assignment.kinds.comparison.evidence import NOTHING, Observation, Value
from assignment.kinds.devices.wording import device_finding
from assignment.kinds.model.evidence import Portability
from assignment.kinds.module.contract import ModuleTask, calls_of
from assignment.spec.records import Shape
from assignment.spec.result import Finding

Fault = tuple[str, Finding]  # with the name of the check that it belongs to
SAME_TOTALS = 1e-5


class ModuleCase(ExampleCase[ModuleTask]):
    def situation(self, pair: Pair) -> str:
        return situation(pair.seeded, with_values=False)  # each call has other values

    @cached_property
    def first_faults(self) -> dict[str, Finding]:
        """The first finding of each check that fails."""
        for finding in self.misuse():
            return {"values": finding}
        found: dict[str, Finding] = {}
        for pair in self.pairs:
            for check, finding in _faults(self, pair):
                found.setdefault(check if check in self.task.checks else "values", finding)
                if check != "gradients":  # all that follows would differ too
                    break
        return found

    def require_values(self) -> None:
        if "values" in self.first_faults:
            raise Blocked

    def findings(self, check: str) -> list[Finding]:
        if check != "values":
            self.require_values()
        return first([self.first_faults.get(check)])


def arguments(case: ModuleCase) -> list[Finding]:
    case.require_values()
    return first(observations.changed_arguments(case, case.changed_by_solution))


def device(case: ModuleCase) -> Iterator[Finding]:
    case.require_values()
    if fault := case.section(Portability).fault:
        yield device_finding(fault, case.definition)


def _faults(case: ModuleCase, pair: Pair) -> Iterator[Fault]:
    if crash := case.crash(pair):
        yield "values", crash
    for wanted in pair.reference.of("parameters"):
        yield from _parameter_faults(case, pair, wanted)
    changing = {each.name for each in pair.reference.of("buffers") if each.value != each.before}
    buffers = [each for each in pair.reference.of("buffers") if each.name in changing]
    for wanted in buffers[: len(changing)]:  # those of the first call
        if finding := _wrong_start(case, pair, wanted):
            yield "values", finding
    for when in calls_of(pair.seeded.example):
        for wanted in (each for each in pair.reference.of("values") if each.when == when):
            if finding := observations.wrong_value(case, pair, wanted):
                yield "values", _traced_back(pair, finding, when)
        for wanted in (each for each in buffers if each.when == when):
            if finding := _wrong_buffer(case, pair, wanted):
                yield "buffers", finding
        if finding := wrong_gradient(case, pair, when):
            yield "gradients", finding
    if case.task.gradients:
        yield from _spare_parameters(case, pair)


def _parameter_faults(case: ModuleCase, pair: Pair, wanted: Observation) -> Iterator[Fault]:
    name, given = wanted.name, pair.call.counterpart(wanted)
    if given is None:
        yield "values", _missing_parameter(case, pair, name)
        return
    shape, trainable, must_be_given = _facts(wanted)
    found, is_trainable, is_given = _facts(given)
    if _squeezed(shape) != _squeezed(found):
        hint = "compare the sizes of this layer or parameter with the docstring"
        explanation = Explanation(
            "wrong parameter shape", f"`{name}` has the shape {shape}", str(found), hint
        )
        yield "values", case.finding_on(pair, explanation, given.at)
    elif trainable != is_trainable and case.task.gradients:
        explanation = Explanation(
            "frozen parameter" if trainable else "parameter not frozen",
            f"`{name}.requires_grad` is {trainable}",
            str(is_trainable),
            "only a parameter with `requires_grad=True` learns. Which ones should, and which not?",
        )
        yield "gradients", case.finding_on(pair, explanation, given.at)
    elif must_be_given and not is_given:
        explanation = Explanation(
            "layer not kept",
            f"`{name}` belongs to the layer that the constructor is given",
            "it belongs to a copy, or to a new layer",
            "keep that layer itself. Otherwise the caller's layer gets no gradient",
        )
        yield "gradients", case.finding_on(pair, explanation, given.at)


def _missing_parameter(case: ModuleCase, pair: Pair, name: str) -> Finding:
    own = {each.name: each.at for each in pair.call.of("parameters")}
    if twin := pair.call.aliases.get(name):
        explanation = Explanation(
            "shared parameter",
            f"`{name}` has its own weights",
            f"it is the same parameter as `{twin}`",
            "`a = b` gives one layer two names. Make a new layer for each name",
        )
        return case.finding_on(pair, explanation, own.get(twin) or case.definition)
    spare = own.keys() - {each.name for each in pair.reference.of("parameters")}
    layer = name.rpartition(".")[0]
    beside = [each for each in own if layer and each.rpartition(".")[0] == layer]
    near = beside or difflib.get_close_matches(name, spare, n=1, cutoff=0)
    hint = "use the names in the docstring. Only a layer or an `nn.Parameter` on `self` counts"
    if beside:
        hint = f"`{layer}` is there, but it has no `{name.rpartition('.')[2]}`. Check its settings"
    found = f"your module has {', '.join(f'`{each}`' for each in list(own)[:12]) or 'none'}"
    explanation = Explanation("missing parameter", f"a parameter `{name}`", found, hint)
    return case.finding_on(pair, explanation, own[near[0]] if near else case.definition)


def _spare_parameters(case: ModuleCase, pair: Pair) -> Iterator[Fault]:
    for given in pair.call.of("parameters"):
        if pair.reference.counterpart(given) is None and _facts(given).trainable:
            explanation = Explanation(
                "extra parameter",
                "only the parameters that the docstring names",
                f"`{given.name}` is a parameter too",
                "remove it if it is not needed. For a fixed tensor, use `register_buffer`",
            )
            yield "gradients", case.finding_on(pair, explanation, given.at)


def _wrong_start(case: ModuleCase, pair: Pair, wanted: Observation) -> Finding | None:
    given = pair.call.counterpart(wanted)
    if not (given and given.before and wanted.before):
        return None
    found = _shaped_like(wanted.before, given.before)
    explanation = case.explained(pair, wanted.before, found, wanted.name, SAME_TOTALS)
    hint = "which values must this buffer have before the first call?"
    explanation = explanation and explanation._replace(mistake="wrong first values", hint=hint)
    return explanation and case.finding_on(pair, explanation, given.at, "before the first call")


def _wrong_buffer(case: ModuleCase, pair: Pair, wanted: Observation) -> Finding | None:
    name, given = wanted.name, pair.call.counterpart(wanted)
    expected, at = f"the buffer `{name}`", given.at if given else None
    if given is None:
        hint = "`register_buffer` makes a tensor part of the module, so it is saved and moved"
        parameter = next((each for each in pair.call.of("parameters") if each.name == name), None)
        found = "it is a parameter" if parameter else "there is no such buffer"
        at = parameter.at if parameter else case.definition
        explanation = Explanation("missing buffer", expected, found, hint)
    elif given.value == given.before and wanted.value != wanted.before:
        hint = "the new value must be stored in the buffer. In which mode should that happen?"
        explanation = Explanation("buffer not updated", f"{expected} changes", "it does not", hint)
    elif given.before and given.value.shape != given.before.shape:
        hint = "one of the values in the update has another shape. Look at `keepdim`"
        found = f"it was {given.before.shape}, and now is {given.value.shape}"
        explanation = Explanation("wrong buffer", f"{expected} keeps its shape", found, hint)
    elif name in pair.call.buffers_with_history.keys() - pair.reference.buffers_with_history:
        at = pair.call.buffers_with_history[name]
        hint = "it would keep the graph of every batch in memory. Update it with no gradient"
        found = f"`{name}.requires_grad` is True"
        mistake, expected = "buffer with a gradient", f"{expected} has no history"
        return case.finding_on(pair, Explanation(mistake, expected, found, hint), at)  # in any call
    else:
        wanted = wanted.replace(value=_shaped_like(given.value, wanted.value))
        finding = observations.wrong_value(case, pair, wanted)
        hint = "your output is right. Compare the update of this buffer with the docstring"
        return finding and finding.replace(mistake="wrong buffer", hint=hint)
    return case.finding_on(pair, explanation, at, wanted.when)


def _traced_back(pair: Pair, finding: Finding, when: str) -> Finding:
    """Move a finding on an output to the first layer at which the values differ."""
    if finding.mistake in ("no return", "wrong form", "wrong type"):
        return finding.replace(**dict(pair.call.at or ()))
    if finding.mistake in ("wrong distribution", "not random", "random result"):
        return finding
    right = None
    for wanted in (each for each in pair.reference.of("layers") if each.when == when):
        given = pair.call.counterpart(wanted)
        if given is None and (unused := _unused(pair, wanted)):
            note = f". `{unused.name.rpartition('.')[0]}` is not used"
            return finding.with_note(note).replace(**dict(unused.at or ()))
        # Another count of values means that the layer is used in another way, perhaps a right one.
        if given is None or floats(given.value)[:1] != floats(wanted.value)[:1]:
            continue
        if difference(wanted.value, given.value, SAME_TOTALS):
            note = f". The first difference is in the {wanted.name}"
            return finding.with_note(note).replace(**dict(given.at or ()))
        right = wanted.name
    return finding.with_note(f". The {right} is still right") if right else finding


def _unused(pair: Pair, layer: Observation) -> Observation | None:
    """A parameter of a layer that was not called, if no gradient reaches it either."""
    prefix = layer.name.split("`")[1] + "."
    idle = (each for each in pair.call.of("gradients") if each.value == NOTHING)
    names = {each.name for each in idle if each.when == layer.when and each.name.startswith(prefix)}
    return next((each for each in pair.call.of("parameters") if each.name in names), None)


class ParameterFacts(NamedTuple):
    shape: Shape
    trainable: bool
    is_given: bool  # it belongs to a layer that was passed to the constructor


def _facts(parameter: Observation) -> ParameterFacts:
    """A parameter is observed by these facts, and not by its numbers."""
    *shape, trainable, is_given = floats(parameter.value)
    return ParameterFacts(tuple(map(int, shape)), bool(trainable), bool(is_given))


def _squeezed(shape: Shape | None) -> Shape:
    return tuple(size for size in shape or () if size != 1)


def _shaped_like(model: Value, value: Value) -> Value:
    """`value` with the shape of `model`, if only axes of length 1 differ."""
    is_alike = value.numbers and _squeezed(model.shape) == _squeezed(value.shape)
    return value.replace(shape=model.shape) if is_alike and model.numbers else value


CHECKS: dict[str, Check[ModuleCase]] = {
    "values": Check(
        "with the same weights, the outputs are right", lambda it: it.findings("values")
    ),
    "buffers": Check("the buffers are right after each call", lambda it: it.findings("buffers")),
    "gradients": Check("the gradients are right", lambda it: it.findings("gradients")),
    "arguments": Check("`forward` does not change its arguments", arguments),
    "device": Check("the module works on any device and dtype", device),
}
