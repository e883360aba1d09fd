"""`parameters`: as many as the contract calls for, each registered, trainable and used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from assignment.kinds.model.checks.case import ModelCase, with_arguments
from assignment.kinds.model.checks.near_misses import made_at
from assignment.kinds.model.checks.paths import after, is_map, longest_run, on_path
from assignment.kinds.model.evidence import Build, Operation, Parameter
from assignment.kinds.model.formula import layer_sizes
from assignment.kinds.model.structure import Structure
from assignment.spec.layers import LayerKind
from assignment.spec.result import Finding

OVER_BUDGET = "over the parameter budget"


def findings(case: ModelCase) -> Iterator[Finding]:
    structure = case.running
    if any(not build.accepted for build in structure.builds):
        yield _no_argument(case)
        return
    constants = fixed_scaling(structure)
    faults: dict[object, Finding] = {}
    for index, parameter in enumerate(structure.parameters):
        if index not in constants and (fault := _fault(case, parameter)):
            faults.setdefault((fault.mistake, fault.at), fault)  # a weight and its bias are one
    yield from faults.values() or _missing_parts(case) or _count(case, structure)


def _missing_parts(case: ModelCase) -> list[Finding]:
    present = {case.task.frozen_part(parameter.name) for parameter in case.structure.parameters}
    return [
        Finding.of(
            "no frozen part",
            case.method("__init__"),
            expected=f"frozen parameters in `self.{part}`",
            found="the model has no parameters under this name",
            hint="keep the names that the docstring of the task gives",
        )
        for part in case.task.frozen
        if part not in present
    ]


def fixed_scaling(structure: Structure) -> set[int]:
    """Frozen parameters that only shift or scale the input. They are constants, not a layer."""
    used: set[int] = set()
    in_layers: set[int] = set()
    for trace in structure.traces.values():
        later = after(trace, is_map)
        for index, operation in on_path(trace):
            used.update(operation.parameters)
            if operation.kinds or index in later:
                in_layers.update(operation.parameters)
    return {index for index in used - in_layers if not structure.parameters[index].trainable}


def _fault(case: ModelCase, parameter: Parameter) -> Finding | None:
    at = parameter.at or case.method("__init__")
    if parameter.made_in_forward:
        return Finding.of(
            "layer made in forward",
            at,
            expected="every layer with weights is made in `__init__`",
            found="these weights are made inside `forward`, so the optimiser cannot train them",
            hint="which method runs only once, and which one runs for every batch?",
        )
    if not parameter.registered:
        return Finding.of(
            "unregistered layer",
            at,
            expected="`model.parameters()` lists every weight, so that the optimiser can train it",
            found="these weights are used, but `model.parameters()` does not list them",
            hint="a model does not find weights in a Python list, a dict or a plain tensor; "
            "read about `nn.ModuleList` and `nn.Parameter`",
        )
    if not parameter.on_path:
        return Finding.of(
            "unused layer",
            at,
            expected="every parameter is used to compute the output",
            found=f"`{parameter.name}` has no effect on the output",
            hint="do you still need this layer? If you do, where should `forward` use it?",
        )
    part = case.task.frozen_part(parameter.name)
    if part and parameter.trainable:
        return Finding.of(
            "not frozen",
            at,
            expected=f"no parameter of `self.{part}` is trainable",
            found=f"`{parameter.name}` has `requires_grad=True`",
            hint="`eval()` and `no_grad` do not freeze a layer. What does each parameter store?",
        )
    if not part and not parameter.trainable:
        others = " except in " + ", ".join(f"`self.{each}`" for each in case.task.frozen)
        return Finding.of(
            "frozen layer",
            parameter.frozen_at or at,
            expected="every parameter is trainable" + others * bool(case.task.frozen),
            found=f"`{parameter.name}` has `requires_grad=False`",
            hint="the optimiser cannot change a parameter that gets no gradient",
        )
    return None


def _count(case: ModelCase, structure: Structure) -> Iterator[Finding]:
    task = case.task
    # The first build at each value. The very first has the count that the verifier found.
    firsts = (next((b for b in structure.builds if b.arguments == v), None) for v in case.variants)
    builds = [build for build in firsts if build and any(out.has_scores for out in build.outputs)]
    if len(builds) < len(case.variants) or builds[0] is not structure.builds[0]:
        yield _ignored_arguments(case, "the model runs with some values, but not with others")
        return
    for build in builds:
        count, wanted = build.trainable or 0, task.parameter_count(build.arguments)
        # A free design may grow with its arguments, so its budget is for their first values.
        has_budget = task.is_classifier or build is builds[0]
        if has_budget and (finding := _over_budget(case, structure, count)):
            yield finding
            return
        if wanted is not None and count != wanted:
            if len(builds) > 1 and len({other.trainable for other in builds}) == 1:
                yield _ignored_arguments(case, "the model has the same size for every value")
            else:
                yield _wrong_count(case, structure, build, too_many=count > wanted)
            return


def _over_budget(case: ModelCase, structure: Structure, trainable: int) -> Finding | None:
    budget, fixed = case.task.max_parameters, structure.fixed
    if not budget or trainable + case.task.budgeted(fixed.count) <= budget:
        return None
    if trainable > budget:
        where = "" if case.task.is_classifier else with_arguments(case.variants[0])
        return Finding.of(
            OVER_BUDGET,
            max(structure.parameters, key=lambda parameter: parameter.size).at,
            expected=f"at most {budget:,} trainable parameters{where}",
            found=f"{trainable:,}, and this is the largest layer",
            hint="`lab summary` shows how many parameters each layer has",
        )
    return Finding.of(
        OVER_BUDGET,
        fixed.at or case.method("__init__"),
        expected=f"at most {budget:,} numbers, trained or fixed",
        found=f"{trainable:,} parameters, and {fixed.count:,} numbers in buffers and constants",
        hint="every tensor that the model uses counts, even if it is not trained",
    )


def _argument_names(case: ModelCase) -> str:
    return ", ".join(f"`{name}`" for name in case.task.arguments)


def _no_argument(case: ModelCase) -> Finding:
    names, own = _argument_names(case), case.structure.definition.constructor_arguments
    first = f", and its first argument, `{own[0]}`, means something else" if own else ""
    return Finding.of(
        "width not followed",
        case.method("__init__"),
        expected=f"`__init__` takes {names}, as in the starter code",
        found=f"it has no argument named {names}{first}",
        hint="the checks pass the value by that name, or else as the first argument",
    )


def _ignored_arguments(case: ModelCase, found: str) -> Finding:
    definition = case.structure.definition
    own = definition.constructor_arguments
    given = [name for name in case.task.arguments if name in own] or own[:1]
    at = next((each.at for each in case.structure.parameters if each.on_path), None)
    hint = "did you write a fixed number in a place where the argument should be?"
    if name := next((name for name in given if name in definition.constructor_locals), None):
        at = definition.constructor_locals[name]
        found += f", because this line gives `{name}` a new value"
        hint = "an assignment to an argument replaces the value that the caller chose"
    return Finding.of(
        "width not followed",
        at or case.method("__init__"),
        expected=f"the sizes of the layers depend on the argument {_argument_names(case)}",
        found=found,
        hint=hint,
    )


def _wrong_count(case: ModelCase, structure: Structure, build: Build, *, too_many: bool) -> Finding:
    trace = next(iter(structure.traces.values()))
    operations = [operation for _, operation in on_path(trace)]
    maps = [operation for operation in operations if is_map(operation)]
    rules = case.task.layers
    asked = {*rules.require, *rules.order, *(stage.op for stage in rules.stages)}
    with_weights = (op for op in operations if op.parameters and op.kinds and not is_map(op))
    others = [op for op in with_weights if LayerKind.NORMALISATION not in asked & {*op.kinds}]
    mistake = "wrong parameter count"
    hint = "compare each layer with the task, in order. One wrong size changes the later ones"
    found = f"{build.trainable or 0:,} trainable parameters{with_arguments(build.arguments)}, "
    found += f"which is too {'many' if too_many else 'few'}"
    if too_many and (culprit := next(iter(others), None)):
        found += f"; `{culprit.name}` has parameters of its own"
        hint = "this layer has parameters too; does the task ask for them?"
    elif not too_many and (culprit := next((op for op in maps if not op.parameters), None)):
        mistake = "weights are not parameters"
        hint = "the optimiser does not train a plain tensor; read about `nn.Parameter`"
    elif not too_many and (culprit := next((op for op in maps if not op.biased), None)):
        mistake = "missing bias"
        hint = "an affine map (`nn.Linear`) multiplies by a weight; what else does it learn?"
    elif culprit := _wrong_size(case, structure, maps):
        found += "; this layer has the wrong size"
    elif too_many:
        run = longest_run(trace, LayerKind.AFFINE)
        culprit = run[1] if len(run) > 2 else None
        hint = "count the layers that have weights: does the task ask for all of them?"
    return Finding.of(
        mistake,
        (made_at(structure, culprit) if culprit else None) or case.method("__init__"),
        expected="the parameters of the layers that the task describes, and no others",
        found=found,
        hint=hint,
    )


def _wrong_size(case: ModelCase, structure: Structure, maps: list[Operation]) -> Operation | None:
    """If the model has as many layers as the formula, the first whose size the formula lacks."""
    wanted = Counter(layer_sizes(case.task.parameters or "0", case.variants[0]))
    if len(maps) != wanted.total():
        return None
    for operation in maps:
        size = sum(structure.parameters[index].size for index in operation.parameters)
        wanted[size] -= 1
        if wanted[size] < 0 and operation.biased and len(operation.parameters) > 1:
            return operation
    return None
