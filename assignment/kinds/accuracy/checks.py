"""Judge a model that the grader has trained: the checks of any model, then its accuracy."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.accuracy.evidence import Training
from assignment.kinds.crashes import crash_finding, stop_finding
from assignment.kinds.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.model.checks.judge import judge_model, model_titles
from assignment.kinds.verdicts import Blocked, Check, run_checks, seen
from assignment.spec.result import CheckResult, Finding, TaskResult


@dataclass(frozen=True)
class AccuracyCase:
    job: Job
    task: AccuracyTask
    evidence: Evidence
    labels: Sequence[int]  # of the held-out samples; none in a rehearsal
    before: TaskResult  # of the other checks

    def share_right(self, predictions: Sequence[int]) -> float:
        pairs = list(zip(predictions, self.labels, strict=False))
        return sum(predicted == label for predicted, label in pairs) / max(1, len(pairs))

    def finding(self, mistake: str, expected: str, found: str, hint: str) -> Finding:
        at = self.job.program.definition
        return Finding.of(mistake, at, expected=expected, found=found, hint=hint)


def accuracy_titles(job: Job, task: AccuracyTask) -> dict[str, str]:
    title = "the model can be trained; only the grader measures its accuracy"
    if job.data:
        samples = "made-up" if job.data.synthetic else "held-out"
        title = f"the trained model reaches {_percent(task.accuracy.target)} on {samples} samples"
    titles = model_titles(task) | {"accuracy": title}
    return {name: titles[name] for name in task.checks}


def judge_accuracy(
    job: Job, task: AccuracyTask, evidence: Evidence, reference: Evidence | None
) -> TaskResult:
    labels = reference.training.predictions if reference and reference.training else ()
    if job.data and not labels:
        raise ValueError(f"{job.program.name} cannot be judged without the held-out labels")
    before = judge_model(job, evidence)
    case = AccuracyCase(job, task, evidence, labels, before)
    title, training = accuracy_titles(job, task)["accuracy"], evidence.training
    verdict = run_checks({"accuracy": Check(title, _obstacles)}, case, evidence)["accuracy"]
    metrics: dict[str, float] = {}
    if verdict.status == "passed" and training and labels:
        accuracy = case.share_right(training.predictions)
        metrics = {"accuracy": accuracy, "parameters": training.parameters}
        verdict = _graded(case, title, accuracy)
    checks = before.checks | {"accuracy": verdict}
    measured = {
        "checks": {name: checks[name] for name in task.checks},
        "metrics": metrics,
        "loss_curve": training.curve if training and training.curve else before.loss_curve,
    }
    return before.model_copy(update=measured)


def _obstacles(case: AccuracyCase) -> Iterator[Finding]:
    """What leaves the model with no accuracy that counts."""
    evidence, task = case.evidence, case.task
    told = [finding for check in case.before.checks.values() for finding in check.findings]
    has_new_cause = evidence.error or (evidence.stop and stop_finding(evidence.stop) not in told)
    if evidence.training is None and told and not has_new_cause:
        raise Blocked
    training = seen(evidence.training)
    if training.parameters > task.max_parameters:
        parameters = case.before.checks.get("parameters")
        if parameters and parameters.status == "failed":
            raise Blocked
        expected = f"at most {task.max_parameters:,} parameters"
        hint = "`lab summary` shows each layer's share"
        yield case.finding("over the parameter budget", expected, f"{training.parameters:,}", hint)
    elif training.crash:
        if case.before.checks["shape"].status == "failed":
            raise Blocked
        yield crash_finding(training.crash, "the model to train", case.job.program.definition)
    elif training.diverged_at is not None:
        found = f"it was infinite or NaN by step {training.diverged_at}"
        hint = "look for an overflow, a division by zero or the log of zero; `lab train` shows it"
        yield case.finding("diverged", "a finite loss throughout training", found, hint)
    elif case.labels and len(training.predictions) != len(case.labels):
        found = f"{len(training.predictions):,} predictions for {len(case.labels):,} samples"
        hint = "the number of rows must follow the batch size"
        yield case.finding("wrong batch size", "one prediction for each sample", found, hint)
    elif case.labels and _starts_trained(case, training):
        found = "it was accurate before any training"
        hint = "the grader trains from scratch: do not load or embed weights"
        yield case.finding("already trained", "a model that starts untrained", found, hint)


def _starts_trained(case: AccuracyCase, training: Training) -> bool:
    """One random start can be lucky, so every fresh build must be far above guessing."""
    guessing = max(map(case.labels.count, range(case.task.outputs))) / len(case.labels)
    bar = max(case.task.accuracy.floor, (1 + guessing) / 2)
    return min(map(case.share_right, training.untrained), default=0) > bar


def _graded(case: AccuracyCase, title: str, accuracy: float) -> CheckResult:
    goal = case.task.accuracy
    if accuracy >= goal.target:
        return CheckResult(status="passed", title=title, credit=1)
    finding = case.finding(
        "below the accuracy target",
        f"{_percent(goal.target)} for full credit, which starts above {_percent(goal.floor)}",
        f"{_percent(accuracy)} of {len(case.labels):,} samples",
        "`lab train` uses the same recipe: do its curves show underfitting or overfitting?",
    )
    return CheckResult(
        status="failed", title=title, credit=goal.credit(accuracy), findings=(finding,)
    )


def _percent(share: float) -> str:
    return f"{round(100 * share, 2):g}%"
