"""Compare a path with a fixed architecture, which may have branches as a residual network has."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.checks.near_misses import made_at, near_miss
from assignment.kinds.model.checks.networks import Network, found_branches, found_chain
from assignment.kinds.model.checks.stages import FoundStage, has_rate, meets, worded
from assignment.kinds.model.contract import INPUT, JOINS, StageSpec
from assignment.kinds.model.evidence import Trace
from assignment.spec.layers import WITH_WEIGHTS, LayerKind
from assignment.spec.result import Finding

MAPS = {kind.value for kind in WITH_WEIGHTS}
SKIP_HINT = "two branches must meet; does `forward` keep the earlier tensor until it needs it?"
MOST_PAIRINGS = 5000  # branches that begin alike can be paired in many ways

Pairing = dict[int, int]  # from the inputs and first stages of the task to those of the answer


def architecture_findings(case: ModelCase, trace: Trace, mode: str) -> Iterator[Finding]:
    layers = case.task.layers
    if not layers.stages:
        return
    names = list(case.task.inputs) or [INPUT]
    stages = dict(enumerate(_expected_stages(case), len(names)))
    sources = dict(enumerate(layers.stage_sources(names), len(names)))
    wanted = Network(stages, sources, {max(stages)})
    found = found_branches(trace) if layers.has_branches else found_chain(trace)
    last = () if layers.stages[-1].op == "activation" else case.left_to_logits(trace)
    final = {id(trace.operations[index]) for index in last}

    def is_left_to_logits(stage: StageSpec | FoundStage) -> bool:
        """`logits` reports dropout in eval mode, and a final activation that the task lacks."""
        if stage.op == "activation" and isinstance(stage, FoundStage):
            return id(stage.operation) in final
        return stage.op == "dropout" and mode == "eval"

    wanted.simplify(is_left_to_logits)
    found.simplify(is_left_to_logits)
    pools = {number for number, stage in wanted.stages.items() if stage.op == "pooling"}
    if not any(pools & wanted.sources[number] for number in pools):
        found.merge(FoundStage.pooled_with)

    if (best := _longest_unfinished(wanted, found, len(names))) is None:
        return
    finding = _first_difference(case, trace, wanted, found, best)
    for network in (wanted, found):  # a finding is clearer without these changes
        network.flatten_joins()
        network.activate_after_joins()
    if _longest_unfinished(wanted, found, len(names)) is not None:
        yield finding


def _longest_unfinished(
    wanted: Network[StageSpec], found: Network[FoundStage], inputs: int
) -> Pairing | None:
    """How far the two networks agree. None if they are the same."""
    best = start = {number: number for number in range(inputs)}
    for pairing in islice(_pairings(wanted, found, start), MOST_PAIRINGS):
        best = max(best, pairing, key=len)
        is_whole = len(pairing) == inputs + len(wanted.stages)
        if is_whole and {pairing[end] for end in wanted.ends} == found.ends:
            return None
    return best


def _expected_stages(case: ModelCase) -> list[StageSpec]:
    wanted = list(case.task.layers.stages)
    if case.structure.wrong_shape:  # `shape` reports another number of classes
        final = max((i for i, spec in enumerate(wanted) if spec.op in MAPS), default=len(wanted))
        wanted[final:] = [spec.replace(shape=None) for spec in wanted[final:]]
    return wanted


def _pairings(
    wanted: Network[StageSpec], found: Network[FoundStage], start: Pairing
) -> Iterator[Pairing]:
    """Every way in which the task's first stages can be found in the answer, depth first."""
    waiting, order = [start], list(wanted.stages)
    while waiting:
        yield (pairing := waiting.pop())
        for number in order[len(pairing) - len(start) :][:1]:
            sources = {pairing[source] for source in wanted.sources[number]}
            waiting += [
                pairing | {number: own}
                for own in reversed(_next_stages(found, pairing, sources))
                if found.sources[own] == sources and meets(found.stages[own], wanted.stages[number])
            ]


def _next_stages(found: Network[FoundStage], pairing: Pairing, sources: set[int]) -> list[int]:
    """The answer's stages that take any of these results, and have no partner yet."""
    taken = set(pairing.values())
    return [own for own, given in found.sources.items() if given & sources and own not in taken]


def _first_difference(
    case: ModelCase,
    trace: Trace,
    wanted: Network[StageSpec],
    found: Network[FoundStage],
    pairing: Pairing,
) -> Finding:
    number = next((number for number in wanted.stages if number not in pairing), None)
    spec = None if number is None else wanted.stages[number]
    before = sorted(wanted.ends if number is None else wanted.sources[number])
    after = " and ".join(_named(wanted.stages.get(each)) for each in before)
    sources = {pairing[each] for each in before}
    last, stage = found.stages.get(max(sources)), _nearest_stage(found, pairing, sources, spec)
    is_short = len(found.stages) < len(wanted.stages) and not (spec and spec.op in JOINS)
    if spec and stage and meets(stage, spec):
        own = next(number for number, each in found.stages.items() if each is stage)
        taken = (found.stages.get(each) for each in sorted(found.sources[own]))
        names = " and ".join(f"`{each.operation.name}`" if each else "the input" for each in taken)
        at, problem = stage.operation.at, f"{worded(stage)}, but it comes after {names}"
    elif spec and last and not stage and not sources <= found.ends:
        at, problem = last.operation.at, "the result of this line goes to no such step"
    else:
        return _wrong_stage(case, trace, spec, stage, last if is_short else None, after)
    return Finding.of(
        f"wrong {spec.op} stage",
        at or case.method("forward"),
        expected=f"after {after}: {worded(spec)}",
        found=problem,
        hint="follow each branch through `forward`: where does it begin, and where does it end?",
    )


def _nearest_stage(
    found: Network[FoundStage], pairing: Pairing, sources: set[int], spec: StageSpec | None
) -> FoundStage | None:
    """The answer's stage that stands where `spec` should, or else one like it that is elsewhere."""
    following = sorted(
        _next_stages(found, pairing, sources), key=lambda own: not found.sources[own] <= sources
    )
    stages = [found.stages[own] for own in following]
    if stages or not spec:
        return min(stages, key=lambda stage: not spec or stage.op != spec.op, default=None)
    free = (stage for own, stage in found.stages.items() if own not in pairing.values())
    return next((stage for stage in free if meets(stage, spec)), None)


def _named(spec: StageSpec | None) -> str:
    if spec is None:
        return "the input"
    return worded(spec) + (f" (`{spec.name}`)" if spec.name else "")


def _wrong_stage(
    case: ModelCase,
    trace: Trace,
    spec: StageSpec | None,
    stage: FoundStage | None,
    gap: FoundStage | None,
    after: str,
) -> Finding:
    """Report that `stage` stands where `spec` should. Either is None at its network's end.

    If the model has too few stages, `gap` is its last right one.
    """
    at, found = (stage.operation.at, worded(stage)) if stage else (None, "the output")
    hint = "run `lab summary`, and compare each line with the docstring of the task"
    if stage and stage.bypassed:
        found += ", and some data skips the layer before it"
    elif spec and stage and stage.operation.changes_mean and has_rate(stage, spec):
        found += ", but on average its values differ between train mode and eval mode"
        hint = "in train mode, dropout divides the values that it keeps by `1 - p`"
    elif spec and stage and spec.op == stage.op:
        at = made_at(case.structure, stage.operation)
        hint = _setting_hint(stage, spec)
    elif spec and spec.op in JOINS:
        hint = SKIP_HINT
    elif spec and (miss := near_miss(case.structure, trace, LayerKind(spec.op))):
        at, found, hint = miss.at, f"{found}; {miss.cause}", miss.hint
    elif spec and gap and spec.op not in MAPS:
        at, found = gap.operation.at, f"no {spec.op} here. The next step is {found}"
    return Finding.of(
        f"wrong {spec.op} stage" if spec else "extra stage",
        at or case.method("forward"),
        expected=f"after {after}: {worded(spec) if spec else 'the output'}",
        found=found,
        hint=hint,
    )


def _setting_hint(stage: FoundStage, spec: StageSpec) -> str:
    """Point at the setting in which a layer of the right sort differs."""
    if spec.op == "dropout":
        if stage.function != "elements":
            return "`nn.Dropout` drops single values. `nn.Dropout2d` drops whole channels"
        return "`p` is the share of values that are dropped. Each `nn.Dropout` has only one `p`"
    grid, wanted_grid = stage.shape[1:], (spec.shape or ())[1:]
    if spec.op == "convolution" and wanted_grid and grid != wanted_grid:
        return "the kernel size, stride and padding decide the height and width. Check all three"
    return "compare the type, sizes and settings of this layer with the docstring of the task"
