"""The local checks, behind `lab check`, pytest and `assignment.check`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.judge import judge
from assignment.kinds.lab import read_lab
from assignment.kinds.registry import kind_of
from assignment.load.answers import find_answers
from assignment.report.terminal.report import Report
from assignment.run.runner import Runner
from assignment.spec.result import Result, TaskResult
from assignment.workspace.answer import LiveAnswer, find_live
from assignment.workspace.lookup import find_lab_folder


def check(
    target: object = ".",
    *,
    task: str | None = None,
    lab: str | Path | None = None,
    device: str = "cpu",
    show: bool = True,
) -> Report:
    """Check a class or function, an instance's class, or the answers saved at a path.

    A live answer is checked as the task that it is named after, unless `task` names another.
    Your random state, torch settings and models are left as they were.
    """
    if isinstance(target, str | os.PathLike):
        with Runner(device) as runner:
            result = Checker(Path(target), lab, [task] if task else []).run(runner, device)
    else:
        result = _check_live(find_live(target, Path(), lab, task), device)
    report = Report(result)
    if show:
        report.show()
    return report


class Checker:
    """Checks some or all of a lab's tasks at a path, as it is at the time of each run."""

    def __init__(self, path: Path, lab: str | Path | None = None, tasks: Sequence[str] = ()):
        self.path = path
        self.lab_folder = find_lab_folder(path, lab, tasks[0] if tasks else None)
        self.lab = read_lab(self.lab_folder)
        self.tasks = {name: self.lab.task(name) for name in tasks or self.lab.tasks}
        self._last: dict[str, tuple[Job, TaskResult]] = {}

    def run(self, runner: Runner, device: str = "cpu") -> Result:
        answers = find_answers(self.path, list(self.lab.tasks))
        jobs = {
            name: Job(task=task, program=answers.programs[name], device=device)
            for name, task in self.tasks.items()
        }
        # A job holds all the code and data that it runs, so an equal job has the same result.
        results = {name: result for name, (job, result) in self._last.items() if job == jobs[name]}
        changed = {name: job for name, job in jobs.items() if name not in results}
        for name, evidence in zip(changed, runner.run(list(changed.values())), strict=True):
            results[name] = _judge_locally(self.lab_folder, jobs[name], evidence)
            if not (evidence.stop or evidence.error):  # those may be due to a busy machine
                self._last[name] = jobs[name], results[name]
        tasks = {name: results[name] for name in jobs}
        notes = answers.notes + self.lab.local_notes(tasks)
        return Result(lab=self.lab.name, tasks=tasks, notes=notes)


def _check_live(answer: LiveAnswer, device: str) -> Result:
    if device != "cpu":
        with Runner(device, processes=1) as runner:
            runner.ready()
    job = Job(task=answer.task, program=answer.program, device=device)
    tasks = {answer.name: _judge_locally(answer.lab_folder, job, answer.observe(job))}
    return Result(lab=answer.lab.name, tasks=tasks, notes=answer.lab.local_notes(tasks))


def _judge_locally(lab_folder: Path, job: Job, evidence: Evidence) -> TaskResult:
    reference = kind_of(job.task).public_reference(lab_folder, job.program.name, job.task)
    return judge(job, evidence, reference)
