"""Build the model at each width, call it at each batch size, and pick one that runs."""

from __future__ import annotations

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn.parameter import is_lazy

from assignment.kinds.model.child.description import Inventory, describe
from assignment.kinds.model.child.returns import Follower
from assignment.kinds.model.child.subject import Arguments, Instance, Subject
from assignment.kinds.model.evidence import Build, Mode, Output
from assignment.trace.tensors import is_dense

MODES: tuple[Mode, ...] = ("eval", "train")
CALLS: tuple[tuple[Mode, int], ...] = (
    ("eval", 3),
    ("train", 3),
    ("eval", 1),
    ("train", 2),
    ("eval", 67),
)
# A model with its batch size written in fails `shape`. The other checks run it at that size.
WRITTEN_IN = (64, 32, 128, 16, 100, 8, 4, 256)
PUBLIC_SIZES = {size for _, size in CALLS}.union(WRITTEN_IN)
NOT_DENSE = "sparse, nested or meta tensor"


@dataclass
class Specimen:
    """A model that gives the right shape, and the conditions under which it does."""

    instance: Instance
    arguments: Arguments
    batch: int
    modes: tuple[Mode, ...]
    any_batch: bool

    @property
    def training_mode(self) -> Mode:
        return self.modes[-1]


@dataclass
class Trial:
    build: Build
    instance: Instance | None = None
    specimen: Specimen | None = None


def try_builds(subject: Subject) -> list[Trial]:
    first, *others = subject.task.variants(subject.plan.arguments)
    arguments = Arguments.for_call(subject.answer, first)
    if arguments is None:
        plain = Arguments.for_call(subject.answer, {})
        return [_thorough(subject, first, plain or Arguments(named=first), accepted=not plain)]
    trials = [_thorough(subject, first, arguments)]
    if trials[0].specimen:
        return trials + [_brief(subject, values, trials[0].specimen) for values in others]
    only_shape = subject.task.checks == ("shape",) and arguments.named
    if first and not only_shape and (plain := Arguments.for_call(subject.answer, {})):
        # It may run at its own default width, or our value may have landed in another argument.
        by_default = _thorough(subject, {}, plain, accepted=bool(arguments.named))
        if by_default.specimen:
            return [*trials, by_default] if arguments.named else [by_default]
    return trials


def _thorough(
    subject: Subject, values: dict[str, int], arguments: Arguments, *, accepted: bool = True
) -> Trial:
    instance, crash = subject.build(arguments)
    if crash:
        return Trial(Build(arguments=values, accepted=accepted, crash=crash))
    calls = dict.fromkeys([*CALLS, *(("eval", size) for size in subject.plan.batch_sizes)])
    outputs = [_output(subject, instance, mode, size) for mode, size in calls]
    for size in WRITTEN_IN:
        if any(output.fits and output.batch in PUBLIC_SIZES for output in outputs):
            break
        outputs += [_output(subject, instance, mode, size) for mode in MODES]

    # The public sizes alone choose, so that the hidden grader agrees with the local checks.
    working = [out for out in outputs if out.fits and out.batch in PUBLIC_SIZES]
    specimen = None
    if working:
        size = working[0].batch
        tried = {output.mode: output for output in outputs if output.batch == size}
        modes = [m for m in MODES if (tried.get(m) or _output(subject, instance, m, size)).fits]
        any_batch = all(o.fits for o in outputs if o.mode == modes[-1] and o.batch > 1)
        specimen = Specimen(instance, arguments, size, tuple(modes), any_batch)
    return Trial(_build(subject, instance, values, outputs, accepted), instance, specimen)


def _brief(subject: Subject, values: dict[str, int], like: Specimen) -> Trial:
    instance, crash = subject.build(Arguments.for_call(subject.answer, values) or Arguments())
    if crash:
        return Trial(Build(arguments=values, crash=crash))
    output = _output(subject, instance, like.modes[0], like.batch)
    return Trial(_build(subject, instance, values, [output], True))


def _build(
    subject: Subject,
    instance: Instance,
    values: dict[str, int],
    outputs: list[Output],
    accepted: bool,
) -> Build:
    if wrong := next((output for output in outputs if not output.fits), None):
        outputs[outputs.index(wrong)] = _explained(subject, instance, wrong)
    weights = instance.registered.values()
    trainable = sum(p.numel() for p in weights if p.requires_grad and not is_lazy(p))
    return Build(arguments=values, accepted=accepted, outputs=tuple(outputs), trainable=trainable)


def _output(subject: Subject, instance: Instance, mode: Mode, size: int) -> Output:
    value, crash = subject.run(instance, mode, subject.batch(size))
    if crash:
        return Output(mode=mode, batch=size, crash=crash)
    if not isinstance(value, Tensor):
        is_layer = isinstance(value, nn.Module)
        return Output(mode=mode, batch=size, type=type(value).__name__, is_layer=is_layer)
    if not is_dense(value):
        return Output(mode=mode, batch=size, type=NOT_DENSE)
    floating = value.is_floating_point()
    fits = floating and value.shape == (size, subject.task.outputs)
    return Output(
        mode=mode, batch=size, type="Tensor", shape=tuple(value.shape), floating=floating, fits=fits
    )


def _explained(subject: Subject, instance: Instance, output: Output) -> Output:
    """Run a call that went wrong once more, to see the steps that led there."""
    with Follower(subject.student.locate) as follower:
        subject.run(instance, output.mode, subject.batch(output.batch))
    if output.type == NOT_DENSE or (output.crash and output.crash.error == "RecursionError"):
        return output.model_copy(update={"at": follower.at})
    graph = subject.trace(instance, output.mode, subject.batch(output.batch))
    indices = Inventory(instance, subject.student.watcher).note(graph)
    known = {node: index for node, index in indices.items() if index < len(instance.registered)}
    return output.model_copy(update={"at": follower.at, "trace": describe(graph, known)})
