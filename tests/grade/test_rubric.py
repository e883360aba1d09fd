import random
import re

import pytest

from assignment.errors import UserError
from assignment.kinds.lab import built_in_labs
from assignment.run.limits import Limits
from assignment.spec.result import CheckResult, TaskResult
from autograder.spec.scoring import scored
from autograder.spec.staff_lab import read_staff_lab
from tests.grade.classes import write_lab

POINTS = {"shape": 2, "logits": 1, "overfit": 2}


@pytest.mark.parametrize("name", built_in_labs())
def test_a_built_in_lab_is_worth_100(name):
    staff_lab = read_staff_lab(name)
    assert staff_lab.rubric.max_score == 100
    assert staff_lab.solution.is_file()


def test_a_task_overrides_only_the_limits_that_it_names(tmp_path):
    limits = {"call_seconds": 5, "memory_mb": 100}
    write_lab(tmp_path, limits=limits, task_limits={"First": {"memory_mb": 4096}})
    rubric = read_staff_lab(tmp_path).rubric
    assert rubric.limits_for("First") == Limits(call_seconds=5, memory_mb=4096)
    assert rubric.limits_for("Second") == Limits(**limits)


@pytest.mark.parametrize(
    ("rubric", "words"),
    [
        ({"points": {"First": POINTS}}, "points.Second: give points"),
        ({"points": {"Frist": POINTS}}, "no task 'Frist'; its tasks are First, Second"),
        ({"points": {"First": POINTS | {"shpe": 1}}}, "no check 'shpe'; allowed: shape, logits"),
        ({"points": {"First": POINTS | {"shape": -1}}}, "points.First.shape"),
        ({"points": {"First": POINTS | {"shape": True}}}, "points.First.shape"),
        ({"bonus": ["Third"]}, "bonus: the lab has no task 'Third'"),
        ({"bonus": ["First", "Second"]}, "worth more than 0"),
        ({"task_limits": {"Third": {}}}, "task_limits: the lab has no task"),
        ({"limits": {"call_seconds": 0}}, "limits.call_seconds"),
        ({"hidden": {"arguments": {"width": [3]}}}, "no task takes 'width'"),
        ({"visibility": "never"}, "after_due_date"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, rubric, words):
    with pytest.raises(UserError, match=f"(?s)rubric.yaml.*{re.escape(words)}"):
        read_staff_lab(write_lab(tmp_path, **rubric))


@pytest.mark.parametrize("seed", range(20))
def test_a_score_is_points_times_credit_and_an_error_is_none(seed):
    rng = random.Random(seed)
    points = {name: rng.choice([0, 0.1, 0.2, 1.0, 2.5]) for name in "abcd"}
    kinds = [("passed", 1), ("passed", 1), ("failed", 0.5), ("skipped", 0), ("error", 0)]
    checks = {
        name: CheckResult(title=name, status=status, credit=credit)
        for name, (status, credit) in zip(points, rng.choices(kinds, k=4), strict=True)
    }
    task = scored(TaskResult(title="", checks=checks), points)
    if any(check.status == "error" for check in checks.values()):
        assert task.score is None
    else:
        assert task.score == pytest.approx(sum(points[n] * c.credit for n, c in checks.items()))
    for number in (task.score, task.max_score, *(check.score for check in task.checks.values())):
        assert re.fullmatch(r"None|\d+|\d+\.\d?[1-9]", str(number))
