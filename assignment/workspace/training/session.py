"""One run, from a new model to its folder of results."""

from __future__ import annotations

import contextlib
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
from assignment.learn.data.samples import Data
from assignment.learn.history import Diverged, History
from assignment.learn.inspection import shift_accuracy
from assignment.learn.layout import channels_last_if_safe
from assignment.learn.loop import Update, batch_sizes, fit
from assignment.learn.seeding import seeded
from assignment.report.runs.progress import Progress
from assignment.report.runs.run import Run
from assignment.spec.training_run import DataFacts, RunSettings, Status, TrainingRun
from assignment.workspace.training.options import Trial
from assignment.workspace.training.student_model import ModelFailed, StudentModel, recordable


def require_device(settings: RunSettings) -> None:
    try:
        torch.zeros(1, device=settings.device, dtype=getattr(torch, settings.dtype)).item()
    except (RuntimeError, AssertionError, TypeError, ImportError) as error:
        raise UserError(
            f"cannot train in {settings.dtype} on the device {settings.device!r} "
            f"({str(error).splitlines()[0].partition('. ')[0]}); --device cpu always works"
        ) from error


class Session:
    """Every finished epoch is on disk at once, so that nothing can take it away."""

    def __init__(
        self, student: StudentModel, trial: Trial, data: Data, runs: Path, progress: Progress
    ) -> None:
        self.student, self.data, self.runs, self.progress = student, data, runs, progress
        self.settings, self.arguments = trial.settings, student.arguments(trial.arguments)
        self.device, dtype = torch.device(self.settings.device), getattr(torch, self.settings.dtype)
        self.train, self.test = data.train.to(self.device, dtype), data.test.to(self.device, dtype)
        self.folder: Path | None = None  # made when there is something to keep
        self.weights: dict[str, torch.Tensor] = {}  # these two are of the last finished epoch
        self.test_scores: torch.Tensor | None = None
        self.record = TrainingRun(
            lab=student.answer.lab.name,
            task=student.answer.name,
            started=datetime.now().astimezone().isoformat(timespec="seconds"),
            torch_version=str(torch.__version__),
            code_hash=student.code_hash,
            arguments={name: recordable(value) for name, value in self.arguments.items()},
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

    def run(self) -> Run:
        self.progress.begin(self.record)
        example = self.train.inputs(slice(4))
        try:
            with seeded(self.settings.seed, self.device), self.student.afresh():
                model = self.student.build(self.arguments, example)
                with self.student.blamed(), channels_last_if_safe(model, example) as fast:
                    status, explanation = self._fit(model, fast)
                if self.weights:
                    with self.student.blamed():
                        model.load_state_dict(self.weights)
                        self._update(shift_accuracy=shift_accuracy(model, self.test))
        except ModelFailed as error:
            if self.folder is None:
                raise
            self._save(status="crashed", explanation=str(error))
            raise ModelFailed(f"{error}\nIts finished epochs are in {self.folder}") from error
        finally:
            self.progress.clear()
        self._save(status=status, explanation=explanation)
        model.eval()
        return Run(self._folder(), self.record, model)

    def _fit(self, model: nn.Module, fast: nn.Module) -> tuple[Status, str]:
        settings = self.settings
        per_epoch = len(batch_sizes(len(self.train), settings.batch_size))
        history = History(fast, self.test, settings, per_epoch)
        trainable = [p for p in model.parameters() if p.requires_grad and not is_lazy(p)]
        self._update(parameters=sum(p.numel() for p in trainable))

        def on_step(step: Update) -> None:
            history.add(step)
            done, within = divmod(step.number, per_epoch)
            if step.ends_epoch:
                self._keep_epoch(model, history)
                label = f"epoch {done:{len(str(settings.epochs))}}/{settings.epochs}"
                self.progress.point(label, history.epochs[-1])
            elif history.steps and history.steps[-1].step == step.number:
                self.progress.point(f"  step {step.number}", history.steps[-1])
            else:
                self.progress.step(done + 1, settings.epochs, within / per_epoch, history.loss)

        try:
            fit(fast, self.train, settings, seed=settings.seed, on_step=on_step)
        except Diverged as error:
            self._update(steps=tuple(history.steps))
            return "diverged", str(error)
        except KeyboardInterrupt:
            if not self.record.epochs:
                raise
            kept = f"{len(self.record.epochs)} of {settings.epochs} epochs"
            return "interrupted", f"Interrupted: the {kept} that had finished are kept."
        blow_up = history.blow_up()
        return ("diverged", blow_up) if blow_up else ("finished", "")

    def _keep_epoch(self, model: nn.Module, history: History) -> None:
        weights = {name: _snapshot(value) for name, value in model.state_dict().items()}
        content = io.BytesIO()
        torch.save(weights, content)
        with _interrupts_held():
            self.weights, self.test_scores = weights, history.test_scores.cpu()
            write_atomically(self._folder() / store.WEIGHTS, content.getvalue())
            self._save(epochs=tuple(history.epochs), steps=tuple(history.steps))

    def _update(self, **facts: object) -> None:
        self.record = self.record.model_copy(update=facts)

    def _save(self, **facts: object) -> None:
        self._update(**facts)
        store.save_record(self._folder(), self.record)

    def _folder(self) -> Path:
        self.folder = self.folder or store.new_run_folder(self.runs, self.record.task)
        return self.folder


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
