"""`shape`: floats of the task's shape for each sample, and from that sample alone."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from assignment.kinds.causes.clues import ClassFacts
from assignment.kinds.common.checks import Unseen
from assignment.kinds.common.crashes import crash_finding, shown
from assignment.kinds.model.checks.case import ModelCase, with_arguments
from assignment.kinds.model.checks.near_misses import made_at
from assignment.kinds.model.checks.paths import is_map, on_path
from assignment.kinds.model.drawn_stages import MANY_MAPS
from assignment.kinds.model.evidence import Build, Operation, Output
from assignment.spec.failures import Crash
from assignment.spec.result import Finding


def findings(case: ModelCase) -> Iterator[Finding]:
    structure = case.structure
    first = structure.builds[:1]
    # A constructor that takes its first argument for something else is not held to our values.
    by_default = any(not build.accepted and not build.arguments for build in first)
    for build in first if by_default else structure.builds:
        wrong = next((output for output in build.outputs if not output.fits), None)
        if build.crash:
            yield _crashed(case, build, build.crash)
        elif wrong and wrong.crash:
            yield _crashed(case, build, wrong.crash, wrong)
        elif wrong:
            yield _wrong_output(case, build, wrong)
        if build.crash or wrong:
            return
    if structure.wrong_shape:
        yield _wrong_output(case, Build(arguments={}), structure.wrong_shape)
        return
    if len(structure.traces) < 2:  # no call failed, so both modes were due
        raise Unseen
    scores = "scores" if case.task.call_spec().class_axis else "outputs"
    if not structure.uses_input:
        yield Finding.of(
            "output ignores the input",
            case.method("forward"),
            expected=f"{scores} computed from the input",
            found="the output does not depend on the input",
            hint="follow the argument of `forward` to the `return`: where does it stop being used?",
        )
    elif name := _unused_input(case):
        yield Finding.of(
            "output ignores an input",
            case.method("forward"),
            expected=f"{scores} computed from all the inputs",
            found=f"the output does not depend on `{name}`",
            hint="follow this argument of `forward`: where does it stop being used?",
        )
    elif mixing := structure.mixes_samples:
        culprit = f", because of `{mixing.operation}`" if mixing.operation else ""
        hint = "axis 0 (`dim=0`) is the batch: which step works along it, or along all axes?"
        if mixing.operation in MANY_MAPS:
            hint = "which axis does this layer take for the batch? Read about `batch_first`"
        yield Finding.of(
            "samples affect each other",
            mixing.at or case.method("forward"),
            expected=f"in eval mode, the {scores} of a sample depend only on that sample",
            found=f"they change when the other samples in the batch change{culprit}",
            hint=hint,
        )


def _crashed(case: ModelCase, build: Build, crash: Crash, call: Output | None = None) -> Finding:
    """Explain a crash in a call of the model or, without `call`, in its constructor."""
    definition, arguments = case.structure.definition, with_arguments(build.arguments)
    facts = ClassFacts(
        methods=definition.methods,
        at=case.definition,
        is_module=definition.is_module,
        has_forward=definition.has_forward,
        misplaced_forward=definition.misplaced_forward,
    )
    method, expected = "__init__", f"the model can be made{arguments or ' with no arguments'}"
    if call:
        inputs = case.call_spec(build.arguments | call.lengths).inputs
        given = " and ".join(shown((call.batch, *each.shape)) for each in inputs)
        method, expected = "forward", f"the model runs on {given} in {call.mode} mode{arguments}"
        # Recurrent layers and attention move the batch axis as a matter of course.
        lost = None if case.task.lengths else _lost_batch(call)
        facts = replace(facts, batch=call.batch, lost_batch=lost)
    return crash_finding(crash, expected, case.method(method), case.job.program.code(), facts)


def _lost_batch(output: Output) -> Operation | None:
    """The step from which the leading axis is no longer the batch."""
    culprit = None
    for _, operation in on_path(output.trace) if output.trace else ():
        if len(operation.shape) > 1 and operation.shape[0] == output.batch:
            culprit = None
        else:
            culprit = culprit or operation
    return culprit


def _unused_input(case: ModelCase) -> str | None:
    """A mask is left to `padding`, since it may reach the output only as a list of lengths."""
    used = {index for trace in case.structure.traces.values() for index, _ in on_path(trace)}
    inputs = enumerate(case.task.inputs.items())
    return next((name for at, (name, each) in inputs if at not in used and not each.mask), None)


def _wrong_output(case: ModelCase, build: Build, output: Output) -> Finding:
    spec = case.call_spec(build.arguments | output.lengths)
    wanted, *others = ((output.batch, *each.shape) for each in spec.outputs)
    expected = f"one tensor of floats, of shape {shown(wanted)}"
    if others:
        parts = (f"{each.name} {shown((output.batch, *each.shape))}" for each in spec.outputs)
        expected = f"a tuple of float tensors: {', '.join(parts)},"
    mistake, at = "wrong output shape", output.at or case.method("forward")
    found = f"a tensor of shape {shown(output.shape)}"
    hint = "`lab summary` shows the shape after each step: where does it first go wrong?"
    maps = [op for _, op in on_path(output.trace) if is_map(op)] if output.trace else []
    if output.type == "NoneType":
        mistake, found = "no return", "`forward` returned None"
        hint = "`forward` must end with `return` and a value, in every branch"
    elif output.is_layer:
        mistake = "layer class called on a tensor"
        found = f"`forward` returned a new `{output.type}` layer, not a tensor"
        hint = "first make the layer, then call it on the data: these are two steps"
    elif others:
        shapes = (shown(part) if part is not None else "something else" for part in output.parts)
        found = f"a `{output.type}`" + (f" of {', '.join(shapes)}" if output.parts else "")
        hint = "compare the order and the shapes in your `return` with the docstring of the task"
    elif output.shape is None:
        what = "scores" if spec.classes else "numbers"
        mistake, found = "returns no tensor", f"`forward` returned a `{output.type}`"
        hint = f"the loss function takes one tensor of {what}, with nothing around it"
    elif not output.floating:
        mistake, found = (
            "returns labels",
            f"a tensor of shape {shown(output.shape)} that does not hold floats",
        )
        hint = "the loss needs a score for each class; the model must not choose the class"
    elif not spec.is_classifier:
        if output.batch == 1 and output.shape == wanted[1:]:
            mistake, hint = "batch axis lost", "an axis of length 1 must stay. Which step drops it?"
        elif maps and spec.class_axis == -1 and output.shape[:-1] == wanted[:-1]:
            mistake, at = "wrong number of classes", made_at(case.structure, maps[-1]) or at
            hint = "each position needs one score for each class; what sets the size of that axis?"
    elif output.classes and len(output.shape) > len(wanted):
        hint = "an axis of length 1 is still an axis; which step can remove it and keep the batch?"
    elif culprit := _lost_batch(output):
        mistake, at = "batch axis lost", culprit.at or at
        cause = "removes the batch axis"
        hint = "axis 0 must stay the batch at every step, even when it holds one sample"
        if len(culprit.shape) > 1 and culprit.shape[0] > output.batch:
            cause = f"makes {culprit.shape[0]} rows out of a batch of {output.batch}"
            hint = "axis 0 must stay the batch. How many values has each sample before this step?"
        found += f", because `{culprit.name}` {cause}"
    elif len(output.shape) == len(wanted) and maps:
        mistake, at = "wrong number of classes", made_at(case.structure, maps[-1]) or at
        hint = "each sample needs one score for each class; what sets the size of the output?"
    elif len(output.shape) > len(wanted):
        hint = "`nn.Linear` changes only the last axis. Is each sample one vector before it?"
    return Finding.of(
        mistake,
        at,
        expected=f"{expected} for a batch of {output.batch} "
        f"in {output.mode} mode{with_arguments(build.arguments)}",
        found=found,
        hint=hint,
    )
