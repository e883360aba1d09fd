"""From the files of one submission to its StudentResult. No fault in one may end the batch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from assignment.errors import UserError
from assignment.kinds.best_definition import JudgedDefinition, counted, further_definitions
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.judge import judge
from assignment.kinds.lab_samples import with_lab_samples
from assignment.load.answers import Answers, find_answers
from assignment.load.program import Program
from assignment.spec.failures import not_followed
from assignment.spec.records import Record
from assignment.trace.faults import fault_of
from autograder.grade.evidence_source import EvidenceSource, StoredEvidence
from autograder.grade.flags import flags_for
from autograder.grade.hidden_inputs import HiddenInputs
from autograder.grade.interleaving import Steps, completed
from autograder.intake.submission import Submission
from autograder.spec.results import Confinement, StudentResult
from autograder.spec.scoring import scored, total_score
from autograder.spec.staff_lab import StaffLab


class Judge:
    def __init__(
        self, staff_lab: StaffLab, hidden: HiddenInputs, device: str, confinement: Confinement
    ) -> None:
        self._staff_lab, self._lab, self._rubric = staff_lab, staff_lab.lab, staff_lab.rubric
        self._hidden, self._device, self._confinement = hidden, device, confinement
        self._support = staff_lab.support
        self._references: dict[str, Record | None] = {}

    def make_references(self, source: EvidenceSource, stored: StoredEvidence) -> None:
        """The solution runs like any submission, and what it computed stays on this side."""
        solved: dict[str, Evidence] = {}
        if names := [name for name, task in self._lab.tasks.items() if task.needs_solution]:
            answers = self.read(self._staff_lab.solution)
            if isinstance(answers, Evidence):
                solved = dict.fromkeys(names, answers)
            else:
                programs = [answers.programs[name] for name in names]
                jobs = [self._job(program).replace(is_solution=True) for program in programs]
                solved = dict(zip(names, completed(source.evidence(jobs, stored)), strict=True))
                stored.save()
        for name in self._lab.tasks:
            self._references[name] = self._hidden.reference(name, solved.get(name))

    def read(self, path: Path) -> Answers | Evidence:
        """The answers or, if they cannot be read, the Evidence that says so for every task."""
        try:
            return find_answers(path, list(self._lab.tasks), self._support, self._lab.partners)
        except OSError as error:
            return Evidence(error=f"a file could not be read: {error!r}")
        except Exception as error:  # whatever its files hold, a submission gets a score
            return Evidence(stop=not_followed(fault_of(error)))

    def grade(
        self,
        submission: Submission,
        answers: Answers | Evidence,
        source: EvidenceSource,
        stored: StoredEvidence,
    ) -> Steps[StudentResult]:
        try:
            if isinstance(answers, Evidence):
                return self.result(submission, self.not_run(self._lab.tasks, answers))
            judged = yield from self.definitions(self._lab.tasks, answers, source, stored)
            stored.save()
            return self.result(submission, judged, answers)
        except (UserError, OSError):
            raise  # the machine has failed, and would fail for everyone
        except Exception as error:
            return self.result(submission, self.not_run(self._lab.tasks, our_fault(error)))

    def definitions(
        self, names: Iterable[str], answers: Answers, source: EvidenceSource, stored: StoredEvidence
    ) -> Steps[list[JudgedDefinition]]:
        """Judge the first definition of each task, and then the others of those that lose."""

        def judged(programs: Iterable[Program]) -> Steps[list[JudgedDefinition]]:
            jobs = list(map(self._job, programs))
            evidence = yield from source.evidence(jobs, stored)
            return list(map(self._judged, jobs, evidence))

        first = yield from judged(answers.programs[name] for name in names)
        further = yield from judged(further_definitions(first, answers.others))
        return first + further

    def not_run(self, names: Iterable[str], why: Evidence) -> list[JudgedDefinition]:
        return [self._judged(self._job(Program(name=name)), why) for name in names]

    def result(
        self,
        submission: Submission,
        judged: Sequence[JudgedDefinition],
        answers: Answers | None = None,
    ) -> StudentResult:
        tasks, notes = counted(judged, answers.others if answers else {})
        flags = flags_for(judged, answers, optional=self._rubric.bonus)
        return StudentResult(
            lab=self._lab.name,
            student=submission.student,
            tasks=tasks,
            notes=(*answers.unreadable, *answers.replaced, *notes) if answers else notes,
            score=total_score(tasks.values()),
            max_score=self._rubric.max_score,
            questions={name: most for name, most in self._rubric.question_points.items() if most},
            origin=submission.origin,
            flags=tuple(dict.fromkeys([*submission.flags, *flags])),
            confinement=self._confinement,
        )

    def _job(self, program: Program) -> Job:
        return self._hidden.job(with_lab_samples(program, self._lab), self._device)

    def _judged(self, job: Job, evidence: Evidence) -> JudgedDefinition:
        name = job.program.name
        try:
            result = judge(job, evidence, self._references[name])
        except Exception as error:  # a child may forge evidence that no check can read
            evidence = Evidence(stop=not_followed(f"a check raised {type(error).__name__}"))
            result = judge(job, evidence, self._references[name])
        return JudgedDefinition(job, evidence, scored(result, self._rubric.points[name]))


def our_fault(error: Exception) -> Evidence:
    return Evidence(error=f"the grader failed: {error!r}")
