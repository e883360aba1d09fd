"""Run a model task's checks, and keep what the reports draw."""

from __future__ import annotations

from assignment.kinds.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.model.checks import (
    derivation,
    device,
    layers,
    logits,
    overfit,
    parameters,
    shape,
)
from assignment.kinds.model.checks.case import ModelCase
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Structure
from assignment.kinds.verdicts import Check, run_checks
from assignment.spec.result import Stage, TaskResult

CHECKS: dict[str, Check[ModelCase]] = {
    "shape": Check("one row of scores for each sample, at any batch size", shape.findings),
    "layers": Check("the operations are those that the task asks for", layers.findings),
    "logits": Check("the model returns raw class scores", logits.findings),
    "parameters": Check("the right parameters, all trainable and used", parameters.findings),
    "derivation": Check("parameter_count derives the count", derivation.findings),
    "overfit": Check("the model can learn a small sample", overfit.findings),
    "device": Check("the model follows its input's device and dtype", device.findings),
}
LOG_PROBABILITIES = Check("the model returns log-probabilities", logits.findings)


def model_checks(task: ModelContract) -> dict[str, Check[ModelCase]]:
    known = CHECKS if task.returns == "logits" else CHECKS | {"logits": LOG_PROBABILITIES}
    return {name: known[name] for name in task.checks if name in known}


def model_titles(task: ModelContract) -> dict[str, str]:
    return {name: check.title for name, check in model_checks(task).items()}


def judge_model(job: Job, evidence: Evidence) -> TaskResult:
    assert isinstance(job.task, ModelContract)
    case = ModelCase(job.task, evidence, job.plan, job.program.definition)
    return TaskResult(
        title=job.task.title,
        checks=run_checks(model_checks(job.task), case, evidence),
        stages=_stages(evidence.structure) if evidence.structure else (),
        loss_curve=evidence.overfit.curve if evidence.overfit else (),
    )


def _stages(structure: Structure) -> tuple[Stage, ...]:
    """Train mode is preferred, because dropout shows there."""
    broken = (output.trace for build in structure.builds for output in build.outputs)
    trace = structure.traces.get("train") or structure.traces.get("eval")
    trace = trace or next(filter(None, broken), None)
    stages: list[Stage] = []
    position: dict[int, int] = {}
    counted: set[int] = set()
    for index, operation in enumerate(trace.operations if trace else ()):
        if index and not operation.on_path:
            continue
        fresh = {i for i in operation.parameters if 0 <= i < len(structure.parameters)} - counted
        counted |= fresh
        position[index] = len(stages)
        stages.append(
            Stage(
                name=operation.name,
                shape=operation.shape,
                kinds=tuple(kind.value for kind in operation.kinds),
                parameters=sum(structure.parameters[i].size for i in fresh),
                inputs=tuple(position[i] for i in operation.inputs if i in position),
                at=operation.at,
            )
        )
    return tuple(stages)
