"""`accuracy`: the model trains from scratch, and then classifies held-out samples well."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.accuracy.evidence import HeldOutLabels, Training
from assignment.kinds.common.checks import Blocked, Case, Check
from assignment.kinds.common.crashes import crash_finding, stop_finding
from assignment.kinds.common.job import JobFor
from assignment.spec.result import CheckResult, Finding


@dataclass(frozen=True)
class AccuracyCase(Case[AccuracyTask]):
    model_checks: dict[str, CheckResult] = field(default_factory=dict)

    @property
    def labels(self) -> Sequence[int]:
        """The labels of the held-out samples. A dry run has none."""
        if isinstance(self.reference, HeldOutLabels) and self.reference.labels:
            return self.reference.labels
        if self.job.data:
            raise ValueError(
                f"{self.job.program.name} cannot be judged without the held-out labels"
            )
        return ()

    def share_right(self, predictions: Sequence[int]) -> float:
        pairs = list(zip(predictions, self.labels, strict=False))
        return sum(predicted == label for predicted, label in pairs) / max(1, len(pairs))

    def measured(self) -> tuple[CheckResult, dict[str, float]]:
        """The verdict, which may give part of the credit, and the metrics if there are any."""
        verdict = self.run({"accuracy": accuracy_check(self.job)})["accuracy"]
        if not self.labels or verdict.status != "passed":
            return verdict, {}
        training = self.section(Training)
        accuracy = self.share_right(training.predictions)
        metrics = {"accuracy": accuracy, "parameters": training.parameters}
        return _graded(self, verdict.title, accuracy), metrics


def accuracy_check(job: JobFor[AccuracyTask]) -> Check[AccuracyCase]:
    title = "the model can be trained; only the grader measures its accuracy"
    if job.data:
        samples = "made-up" if job.data.synthetic else "held-out"
        target = _percent(job.task.accuracy.target)
        title = f"the trained model reaches {target} on {samples} samples"
    return Check(title, _obstacles)


def _obstacles(case: AccuracyCase) -> Iterator[Finding]:
    """The reasons for which the model's accuracy does not count at all."""
    evidence, task = case.evidence, case.task
    reported = [finding for check in case.model_checks.values() for finding in check.findings]
    has_new_cause = evidence.error or (
        evidence.stop and stop_finding(evidence.stop) not in reported
    )
    if evidence.find(Training) is None and reported and not has_new_cause:
        raise Blocked
    training = case.section(Training)
    if training.parameters > task.max_parameters:
        parameters = case.model_checks.get("parameters")
        if parameters and parameters.status == "failed":
            raise Blocked
        expected = f"at most {task.max_parameters:,} parameters"
        hint = "`lab summary` shows each layer's share"
        yield case.finding("over the parameter budget", expected, f"{training.parameters:,}", hint)
    elif training.crash:
        if case.model_checks["shape"].status == "failed":
            raise Blocked
        yield crash_finding(training.crash, "the model to train", case.definition)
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
    """Whether every fresh build is far above guessing. One alone could be lucky."""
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
