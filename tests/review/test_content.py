from autograder.review.feedback import feedback_page
from autograder.review.index import index_page
from autograder.review.overview import Overview
from autograder.spec.results import Flag
from tests.review.invented import TITLE, finding, result, run_of, task


def test_feedback_keeps_the_tas_flags_and_calls_a_grader_error_no_zero():
    flags = (Flag(kind="error", message="a staff-only path"),)
    page = feedback_page(result("a", None, flags=flags), TITLE)
    assert "This is not a zero" in page
    assert "staff-only" not in page


def test_a_student_counts_once_in_a_group_and_tasks_are_apart():
    twice = task(50, (finding(), finding(at=18)))
    results = [result("a", tasks={"One": twice, "Two": twice}), result("b", tasks={"Two": twice})]
    groups = [(it.task, len(it.students)) for it in Overview(results).mistakes()]
    assert groups == [("Two", 2), ("One", 1)]


def test_bonus_points_are_explained_and_fall_in_the_top_band():
    with_bonus = result("a", 200, tasks={"Net": task(), "Extra": task()})
    assert "100 of these points are a bonus" in feedback_page(with_bonus, TITLE)
    assert "bonus" not in feedback_page(result("a"), TITLE)
    assert Overview([result("a", 110)]).histogram()[-1].students == 1


def test_equal_entrants_share_a_rank():
    results = [
        result(str(at), tasks={"Net": task(metrics={"accuracy": accuracy})})
        for at, accuracy in enumerate([0.5, 0.7, 0.7])
    ]
    assert [rank for rank, _ in Overview(results).leaderboards()["Net"]] == [1, 1, 3]


def test_a_class_with_no_scores_has_a_page():
    for results in ([], [result("a", None)]):
        assert "Median" not in index_page(run_of(results), results)
