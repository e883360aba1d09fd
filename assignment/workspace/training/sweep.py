"""Run everything that the options ask for, one run after another."""

from __future__ import annotations

from pathlib import Path

from assignment.learn.data.dataset import load_data
from assignment.report.runs.progress import Progress
from assignment.report.runs.run import Run
from assignment.workspace.training.options import TrainOptions
from assignment.workspace.training.session import Session, require_device
from assignment.workspace.training.student_model import StudentModel


def run_trials(
    student: StudentModel, options: TrainOptions, runs: Path, *, pictures: bool, show: bool
) -> list[Run]:
    """A bad option is refused before any data is fetched. Ctrl-C ends the whole sweep."""
    task = student.task
    trials = options.trials(task.training)
    for trial in trials:
        require_device(trial.settings)
        student.arguments(trial.arguments)
    spec = task.training.data or student.answer.lab.data
    data = load_data(spec, task.input_shape, task.outputs, options.data)
    runs.mkdir(parents=True, exist_ok=True)

    progress, finished = Progress(show), []
    for number, trial in enumerate(trials, start=1):
        if len(trials) > 1:
            progress.line(f"Run {number} of {len(trials)}")
        session = Session(student, trial, data, runs, progress)
        run = session.run()
        if pictures and session.test_scores is not None:
            from assignment.report.runs.pictures import draw_pictures

            draw_pictures(run, run.model, data.test, session.test_scores)
        finished.append(run)
        if len(trials) > 1:
            progress.line("\n".join([*run.outcome(), ""]))
        if run.record.status == "interrupted":
            break
    return finished
