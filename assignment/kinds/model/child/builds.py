"""Build the model at each width, call it at each batch size, and pick one that runs."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from torch import Tensor, nn

from assignment.kinds.common.job import Plan
from assignment.kinds.model.child.batch_sizes import likely_batch_sizes
from assignment.kinds.model.child.built_model import BuiltModel, ModelClass
from assignment.kinds.model.child.constructor import Arguments
from assignment.kinds.model.child.parameter_table import ParameterTable
from assignment.kinds.model.evidence import NOT_DENSE, Build, Mode, Output
from assignment.kinds.model.measures.description import describe
from assignment.kinds.model.measures.overfit import FIRST_SIZE
from assignment.learn.layout import ReshapeForView, channels_last, kernels_among
from assignment.spec.records import Shape
from assignment.trace.graph.nodes import Graph
from assignment.trace.harness import Attempt
from assignment.trace.line_tracer import LineTracer
from assignment.trace.tensors import count_trainable, is_dense

MODES: tuple[Mode, ...] = ("eval", "train")
CALLS: tuple[tuple[Mode, int], ...] = (
    ("eval", 3),
    ("train", 3),
    ("eval", 1),
    ("train", 2),
    ("eval", 67),
)
SHORTER_CALLS: tuple[tuple[Mode, int], ...] = (("eval", 1), ("train", 3))
LARGE_BATCH = 50


@dataclass
class WorkingModel:
    """A model that gives scores, in any wrapping, and the conditions under which it does."""

    built: BuiltModel
    batch: int
    modes: tuple[Mode, ...]
    any_batch: bool  # it also runs at other batch sizes
    right_classes: bool
    graphs: dict[Mode, Graph] = field(default_factory=dict)  # once it has been recorded

    @property
    def uses_input(self) -> bool:
        return all(graph.uses_input for graph in self.graphs.values())

    @property
    def training_mode(self) -> Mode:
        return self.modes[-1]

    @property
    def training_batch(self) -> int:
        return FIRST_SIZE if self.any_batch and self.built.spec.is_classifier else self.batch


@dataclass
class TriedBuild:
    record: Build
    built: BuiltModel | None = None  # None if the constructor crashed
    working: WorkingModel | None = None  # None unless some call gave scores


def try_builds(maker: ModelClass) -> list[TriedBuild]:
    first, *others = maker.task.variants()
    arguments = Arguments.for_call(maker.answer, first)
    if arguments is None:
        plain = Arguments.for_call(maker.answer, {})
        return [_try_every_size(maker, first, plain or Arguments(named=first), accepted=not plain)]
    tried = _try_every_size(maker, first, arguments)
    working = tried.working
    plausible = working and (working.right_classes or arguments.named)
    only_shape = maker.task.checks == ("shape",) and arguments.named
    plain = None if plausible or only_shape else Arguments.for_call(maker.answer, {})
    if first and plain:
        # It may run at its own default width, or our value may have landed in another argument.
        by_default = _try_every_size(maker, {}, plain, accepted=bool(arguments.named))
        if by_default.working and (by_default.working.right_classes or not working):
            return [tried, by_default] if arguments.named else [by_default]
    if not working:
        return [tried]
    call = working.modes[0], working.batch
    return [tried, *(TriedBuild(_try_one_size(maker, each, call)) for each in others)]


def try_hidden_builds(maker: ModelClass, plan: Plan) -> Iterator[Build]:
    """Only the batch sizes and the widths that the plan adds."""
    public = maker.task.variants()
    for size in plan.batch_sizes:
        yield _try_one_size(maker, public[0], ("eval", size))
    takes_values = Arguments.for_call(maker.answer, public[0]) is not None
    for values in maker.task.variants(plan.arguments) if takes_values else ():
        if values not in public:
            yield _try_one_size(maker, values, CALLS[0], or_any_other=True)


def _try_every_size(
    maker: ModelClass, values: dict[str, int], arguments: Arguments, *, accepted: bool = True
) -> TriedBuild:
    made = maker.build(arguments)
    if made.crash is not None:
        return TriedBuild(Build(arguments=values, accepted=accepted, crash=made.crash))
    built = made.value
    outputs = _call_at_many_sizes(built)
    working = None
    if best := _best(outputs):
        by_mode = {output.mode: output for output in outputs if output.batch == best.batch}
        modes = tuple(
            mode
            for mode in MODES
            if (by_mode.get(mode) or _output(built, mode, best.batch)).has_scores
        )
        modes = modes or (best.mode,)
        others = [output for output in outputs if output.mode == modes[-1] and output.batch > 1]
        any_batch = all(output.has_scores for output in others)
        right_classes = best.classes == math.prod(built.spec.outputs[0].shape)
        working = WorkingModel(built, best.batch, modes, any_batch, right_classes)
    for lengths in maker.task.shorter_lengths():
        outputs += [_output(built, mode, size, lengths) for mode, size in SHORTER_CALLS]
    return TriedBuild(_record_of(built, values, outputs, accepted), built, working)


def _call_at_many_sizes(built: BuiltModel) -> list[Output]:
    """Call the model at the usual batch sizes. If none works, look for one written in its code."""
    outputs = [_output(built, mode, size) for mode, size in CALLS]
    for size in () if _best(outputs) else likely_batch_sizes(built, outputs[0]):
        outputs.append(_output(built, "eval", size))
        if outputs[-1].has_scores:
            break
    return outputs


def _best(outputs: Iterable[Output]) -> Output | None:
    """The first call that gave scores. One that gave them for several samples is preferred."""
    with_scores = (output for output in outputs if output.has_scores)
    return min(with_scores, key=lambda output: output.batch == 1, default=None)


def _try_one_size(
    maker: ModelClass, values: dict[str, int], call: tuple[Mode, int], *, or_any_other: bool = False
) -> Build:
    arguments = Arguments.for_call(maker.answer, values) or Arguments()
    made = maker.build(arguments, tracked=False)
    if made.crash is None and (output := _output(made.value, *call)).fits:
        return _record_of(made.value, values, [output])
    made = maker.build(arguments)
    if made.crash is not None:
        return Build(arguments=values, crash=made.crash)
    output = _output(made.value, *call)
    if or_any_other and not output.has_scores:
        output = _best(_call_at_many_sizes(made.value)) or output
    return _record_of(made.value, values, [output])


def _record_of(
    built: BuiltModel, values: dict[str, int], outputs: list[Output], accepted: bool = True
) -> Build:
    if wrong := next((output for output in outputs if not output.fits), None):
        outputs[outputs.index(wrong)] = _with_steps(built, wrong)
    trainable = count_trainable(built.registered.values())
    return Build(arguments=values, accepted=accepted, outputs=tuple(outputs), trainable=trainable)


def _output(
    built: BuiltModel, mode: Mode, size: int, lengths: dict[str, int] | None = None
) -> Output:
    call = Output(mode=mode, batch=size, lengths=lengths or {})
    built = built.at_lengths(call.lengths)
    is_large = size >= LARGE_BATCH and built.tracked
    if is_large and (kernels := kernels_among(built.registered.values())):
        # Only the shape is asked for, and pooling is several times quicker in this layout.
        memories = [kernel.data for kernel in kernels]
        with channels_last(kernels), ReshapeForView():
            attempt = built.run(mode, built.batch(size))
        for kernel, memory in zip(kernels, memories, strict=True):
            kernel.data = memory  # the tracker knows a weight's lines by its memory
        if (output := _described(built, attempt, call)).has_scores:
            return output
    return _described(built, built.run(mode, built.batch(size)), call)


def _described(built: BuiltModel, attempt: Attempt[object], call: Output) -> Output:
    if attempt.crash is not None:
        return call.replace(crash=attempt.crash)
    value, scores = attempt.value, built.scores_of(attempt, call.batch)
    classes = None if scores is None else scores.numel() // call.batch
    wanted = tuple((call.batch, *each.shape) for each in built.spec.outputs)
    if not isinstance(value, Tensor):
        items = value if len(wanted) > 1 and isinstance(value, (tuple, list)) else ()
        parts = tuple(map(_shape_of_floats, items[: len(wanted) + 1]))
        return call.replace(
            type=type(value).__name__,
            is_layer=isinstance(value, nn.Module),
            parts=parts,
            fits=parts == wanted,
            classes=classes,
        )
    if not is_dense(value):
        return call.replace(type=NOT_DENSE)
    return call.replace(
        type="Tensor",
        shape=tuple(value.shape),
        floating=value.is_floating_point(),
        fits=(_shape_of_floats(value),) == wanted,
        classes=classes,
    )


def _shape_of_floats(value: object) -> Shape | None:
    if isinstance(value, Tensor) and is_dense(value) and value.is_floating_point():
        return tuple(value.shape)
    return None


def _with_steps(built: BuiltModel, output: Output) -> Output:
    """Run a call that went wrong once more, to see the steps that led there."""
    built = built.at_lengths(output.lengths)
    with LineTracer(built.harness.locate, "forward") as tracer:
        built.run(output.mode, built.batch(output.batch))
    if output.type == NOT_DENSE or (output.crash and output.crash.error == "RecursionError"):
        return output.replace(at=tracer.at)
    graph = built.trace(output.mode, built.batch(output.batch))
    indices = ParameterTable(built).note(graph)
    known = {node: index for node, index in indices.items() if index < len(built.registered)}
    return output.replace(at=tracer.at, trace=describe(graph, known))
