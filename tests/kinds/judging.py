"""Judge source against a small task in this process, as the grader would."""

import tempfile
from pathlib import Path

from assignment.kinds.common.evidence import Evidence
from assignment.kinds.judge import judge
from assignment.kinds.lab import Lab
from assignment.kinds.observe import evidence_here
from assignment.load.answers import find_answers
from autograder.grade.hidden_inputs import HiddenInputs
from autograder.spec.rubric import Rubric
from tests.kinds.cases import IMPORTS


class OneTask:
    """A lab whose only task is called `answer`."""

    def __init__(self, task, solution=None, *, hidden=None, data=None, folder=None, measure=True):
        self.lab = Lab(name="small", title="", tasks={"answer": {"title": ""} | task})
        rubric = Rubric(points={}, hidden=hidden or {})
        self.hidden = HiddenInputs(self.lab, rubric, data, folder, measure=measure)
        solved = solution and self.observed(solution, is_solution=True)[1]
        self.reference = self.hidden.reference("answer", solved)

    def observed(self, source, is_solution=False):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "models.py").write_text(IMPORTS + source, encoding="utf-8")
            program = find_answers(Path(folder), ["answer"]).programs["answer"]
        job = self.hidden.job(program).replace(is_solution=is_solution)
        return job, Evidence.model_validate_json(evidence_here(job).model_dump_json())

    def judged(self, source):
        return judge(*self.observed(source), self.reference)

    def mistakes(self, source):
        checks = self.judged(source).checks.values()
        return [finding.mistake for check in checks for finding in check.findings]
