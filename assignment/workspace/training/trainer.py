"""Train a student's model once for each run that the options ask for, and store the runs."""

from __future__ import annotations

import contextlib
import functools
import io
import signal
import threading
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import torch
from torch import nn
from torch.nn.parameter import is_lazy

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.learn import store
from assignment.learn.data.dataset import load_data
from assignment.learn.data.samples import DataSplits
from assignment.learn.history import RunDiverged, RunHistory
from assignment.learn.layout import channels_last_if_safe
from assignment.learn.loop import batch_sizes, recipe_updates
from assignment.learn.objectives import OBJECTIVES
from assignment.learn.seeding import seeded
from assignment.learn.shift import shift_accuracy
from assignment.report.runs.progress import RunPrinter
from assignment.report.runs.run import Run
from assignment.report.wording import as_loss
from assignment.spec.training_run import DataFacts, RunSettings, Status, TrainingRun
from assignment.trace.tensors import count_trainable
from assignment.workspace.training.options import PlannedRun, TrainOptions
from assignment.workspace.training.student_model import ModelFailed, StudentModel, recordable


def train_each(
    student: StudentModel, options: TrainOptions, runs: Path, *, pictures: bool, show: bool
) -> list[Run]:
    """A bad option is refused before any data is fetched. Ctrl-C ends the whole sweep."""
    task = student.task
    plans = options.planned_runs(task.training)
    for plan in plans:
        _require_device(plan.settings)
        student.arguments(plan.arguments)
    spec = task.training.data or student.answer.lab.data
    data = load_data(spec, task.samples, options.data)
    runs.mkdir(parents=True, exist_ok=True)

    printer, finished = RunPrinter(show), []
    for number, plan in enumerate(plans, start=1):
        if len(plans) > 1:
            printer.line(f"Run {number} of {len(plans)}")
        run = Trainer(student, plan, data, runs, printer).run(pictures)
        finished.append(run)
        if len(plans) > 1:
            printer.line("\n".join([*run.outcome(), ""]))
        if run.record.status == "interrupted":
            break
    return finished


class Trainer:
    """Makes one run. Each finished epoch is written at once, so that no crash can lose it."""

    def __init__(
        self,
        student: StudentModel,
        plan: PlannedRun,
        data: DataSplits,
        runs: Path,
        printer: RunPrinter,
    ) -> None:
        self.student, self.data, self.runs, self.printer = student, data, runs, printer
        self.settings, self.arguments = plan.settings, student.arguments(plan.arguments)
        self.objective = OBJECTIVES[student.task.objective]
        self.device, dtype = torch.device(self.settings.device), getattr(torch, self.settings.dtype)
        self.train, self.test = data.train.to(self.device, dtype), data.test.to(self.device, dtype)
        # These three hold the run as it was after the last finished epoch.
        self.weights: dict[str, torch.Tensor] = {}
        self.test_outputs = torch.empty(0)
        self.record = TrainingRun(
            lab=student.answer.lab.name,
            task=student.answer.name,
            started=datetime.now().astimezone().isoformat(timespec="seconds"),
            torch_version=str(torch.__version__),
            code_hash=student.code_hash,
            arguments={name: recordable(each) for name, each in self.arguments.items()},
            settings=self.settings,
            data=DataFacts(
                name=data.name,
                synthetic=data.synthetic,
                digest=data.digest,
                classes=data.classes,
                train_samples=len(data.train),
                test_samples=len(data.test),
            ),
        )

    @functools.cached_property
    def folder(self) -> Path:
        """The run's folder, which is made only when there is something to keep in it."""
        return store.new_run_folder(self.runs, self.record.task)

    def run(self, pictures: bool) -> Run:
        self.printer.begin(self.record)
        example = self.train.inputs(slice(4))
        shifts: tuple[float, ...] = ()
        try:
            with seeded(self.settings.seed, self.device), self.student.answer.isolated():
                model = self.student.build(self.arguments, example)
                with self.student.errors_explained():
                    with channels_last_if_safe(model, example) as fast:
                        status, explanation = self._fit(model, fast)
                    if self.record.epochs:
                        model.load_state_dict(self.weights)
                        shifts = shift_accuracy(model, self.test, self.objective)
        except ModelFailed as error:
            if not self.record.epochs:
                raise
            self._save(status="crashed", explanation=str(error))
            raise ModelFailed(f"{error}\nIts finished epochs are in {self.folder}") from error
        model.eval()
        self._save(status=status, explanation=explanation, shift_accuracy=shifts)
        run = Run(self.folder, self.record, model)
        if pictures and self.record.epochs:
            from assignment.report.plots.pictures import draw_pictures

            draw_pictures(run, model, self.data.test, self.test_outputs, self.objective)
        return run

    def _fit(self, model: nn.Module, fast: nn.Module) -> tuple[Status, str]:
        """Train `fast`, which shares its weights with `model`. Returns how the run ended."""
        settings, objective = self.settings, self.objective
        self.record = self.record.replace(parameters=count_trainable(model.parameters()))
        per_epoch = len(batch_sizes(len(self.train), settings.batch_size))
        try:
            with self.printer.bar(settings.epochs * per_epoch) as bar:
                history = RunHistory(self.test, objective, settings, per_epoch)
                for update in recipe_updates(fast, self.train, objective, settings, settings.seed):
                    point = history.add(update, fast)
                    if update.number % per_epoch == 0:
                        self._keep_epoch(model, history)
                    if point:
                        self.printer.point(point, settings.epochs)
                    bar.set_postfix_str(f"loss {as_loss(update.loss.item())}", refresh=False)
                    bar.update()
        except RunDiverged as error:
            self.record = self.record.replace(steps=history.steps)
            return "diverged", str(error)
        except KeyboardInterrupt:
            if not self.record.epochs:
                raise
            kept = f"{len(self.record.epochs)} of {settings.epochs} epochs"
            return "interrupted", f"Interrupted: the {kept} that had finished are kept."
        blow_up = history.blow_up()
        return ("diverged", blow_up) if blow_up else ("finished", "")

    def _keep_epoch(self, model: nn.Module, history: RunHistory) -> None:
        weights = {name: _snapshot(value) for name, value in model.state_dict().items()}
        content = io.BytesIO()
        torch.save(weights, content)
        with _interrupts_held():
            self.weights, self.test_outputs = weights, history.test_outputs.cpu()
            write_atomically(self.folder / store.WEIGHTS, content.getvalue())
            self._save(epochs=history.epochs, steps=history.steps)

    def _save(self, **changes: object) -> None:
        self.record = self.record.replace(**changes)
        store.save_record(self.folder, self.record)


def _require_device(settings: RunSettings) -> None:
    try:
        torch.zeros(1, device=settings.device, dtype=getattr(torch, settings.dtype)).item()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise UserError(
            f"cannot train in {settings.dtype} on the device {settings.device!r} "
            f"({str(error).splitlines()[0].partition('. ')[0]}); --device cpu always works"
        ) from error


def _snapshot(value: torch.Tensor) -> torch.Tensor:
    if not isinstance(value, torch.Tensor) or is_lazy(value):
        return value
    return value.to("cpu", copy=True, memory_format=torch.contiguous_format)


@contextlib.contextmanager
def _interrupts_held() -> Iterator[None]:
    """Ctrl-C between the two writes would leave one epoch's weights with another's record."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held = []
    usual = signal.signal(signal.SIGINT, lambda *_: held.append(True))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if held:
        signal.raise_signal(signal.SIGINT)
