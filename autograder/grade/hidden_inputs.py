"""What the grader adds to a Job, and what it keeps back to judge the Evidence with."""

from __future__ import annotations

import hashlib
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.accuracy.contract import AccuracyTask
from assignment.kinds.accuracy.evidence import Training
from assignment.kinds.evidence import Evidence
from assignment.kinds.function.contract import ExampleContract
from assignment.kinds.job import Job, Plan, TrainingData
from assignment.kinds.lab import Lab
from autograder.grade.references import require_usable
from autograder.spec.rubric import Rubric


class HiddenInputs:
    """Reads the data of accuracy tasks at once, so that missing data stops a batch early.

    Students' processes may read `folder`. With `measure` off no data is needed, and accuracy
    tasks only rehearse their training.
    """

    def __init__(
        self,
        lab: Lab,
        rubric: Rubric,
        data: Path | str | None,
        folder: Path,
        *,
        measure: bool = True,
    ) -> None:
        self._lab, self._plan = lab, rubric.hidden
        self._data: dict[str, TrainingData] = {}
        self._labels: dict[str, list[int]] = {}
        for name, task in lab.tasks.items():
            if measure and isinstance(task, AccuracyTask):
                self._prepare(name, task, data, folder)
        self.digest = " ".join(data.file for data in self._data.values())

    def job(self, name: str, job: Job) -> Job:
        return job.model_copy(update={"plan": self._plan_for(name), "data": self._data.get(name)})

    def needs_reference(self, name: str) -> bool:
        """Whether the solution must be run on this task's Job."""
        return isinstance(self._lab.tasks[name], ExampleContract)

    def reference(self, name: str, solution: Evidence | None) -> Evidence | None:
        task = self._lab.tasks[name]
        if name in self._labels:
            # What a model that makes no mistake would send.
            return Evidence(training=Training(predictions=tuple(self._labels[name])))
        if not isinstance(task, ExampleContract):
            return None
        tried = self._plan_for(name).trials(name, task)
        return Evidence(calls=require_usable(name, tried, solution or Evidence()))

    def _plan_for(self, name: str) -> Plan:
        """Examples are drawn afresh even without a seed, since the public results are known."""
        examples = {task: more for task, more in self._plan.examples.items() if task == name}
        seed = self._plan.seed or int(self.needs_reference(name))
        return self._plan.model_copy(update={"seed": seed, "examples": examples})

    def _prepare(
        self, name: str, task: AccuracyTask, source: Path | str | None, folder: Path
    ) -> None:
        from assignment.kinds.accuracy.child.data_file import write_samples
        from assignment.learn.data.dataset import load_data

        spec = task.training.data or self._lab.data
        try:
            data = load_data(spec, task.input_shape, task.outputs, source, download=False)
        except UserError as error:
            raise UserError(
                f"{name} is graded by training it, which needs data: {error}"
            ) from error
        # In an order that follows from the pixels alone, position says nothing of the label.
        pixels, labels = data.test.pixels, data.test.labels
        keys = [hashlib.sha256(sample.tobytes()).digest() for sample in pixels.numpy()]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        file = f"{data.digest}.pt"
        folder.mkdir(parents=True, exist_ok=True)
        write_samples(folder / file, data.train, pixels[order])
        self._labels[name] = labels[order].tolist()
        self._data[name] = TrainingData(folder=str(folder), file=file, synthetic=data.synthetic)
