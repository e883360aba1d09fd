"""Course policy, seen through the plain CSV. All people are invented."""

import random
from datetime import datetime

import pytest

from assignment.errors import UserError
from tests.gradebook.export.exported import export, pages, rows, scores
from tests.review.invented import result


def policy(due="2026-03-02 23:59", penalty="percent_per_day: 10"):
    return f"time_zone: America/Toronto\ndue: {due}\nlate_penalty: {{{penalty}}}\n"


def at(time, student="ana", score=80, **origin):
    return result(student, score, submitted_at=datetime.fromisoformat(time), **origin)


@pytest.mark.parametrize(
    ("settings", "time", "score"),
    [
        (policy(), "2026-03-02 23:59:59", "80"),
        (policy(), "2026-03-03 00:00", "70"),
        (policy(), "2026-03-03 23:59", "70"),
        (policy(), "2026-03-04 00:00", "60"),
        (policy(), "2026-03-03 04:59+00:00", "80"),
        (policy(), "2026-03-03 05:00+00:00", "70"),
        (policy(), "2026-04-01 00:00", "0"),
        (policy("2026-03-02"), "2026-03-02 22:00", "80"),
        (policy("2026-03-02 17:00:00"), "2026-03-02 22:00", "70"),
        (policy(penalty="percent_per_day: 10%, grace_minutes: 15"), "2026-03-03 00:14", "80"),
        (policy(penalty="percent_per_day: 10, grace_minutes: 15"), "2026-03-03 00:15", "70"),
        (policy(penalty="percent_per_day: 10, max_percent: 25"), "2026-03-09 12:00", "55"),
        (policy(penalty="percent_per_day: 10, percent_of: score"), "2026-03-03 12:00", "72"),
        (policy("2026-10-31 23:59"), "2026-11-01 23:30", "70"),  # a day of 25 hours
        (policy("2026-03-07 23:59"), "2026-03-09 00:30", "60"),  # a day of 23 hours
        (policy("2026-11-01 01:45-04:00"), "2026-11-01 01:10-05:00", "70"),  # the repeated hour
    ],
)
def test_late_penalty(tmp_path, settings, time, score):
    assert scores(export(tmp_path, [at(time)], policy=settings)) == {"ana": score}


def test_extensions_move_one_students_deadline(tmp_path):
    results = [at("2026-03-05 12:00", student) for student in ("ana", "bo", "cy")]
    extensions = "Student;Due;Days\nANA;5 March 2026;\nbo;;1\n"
    done = export(tmp_path, results, policy=policy(), extensions=extensions)
    assert scores(done) == {"ana": "80", "bo": "60", "cy": "50"}


def test_a_late_mark_with_no_time_is_asked_about(tmp_path):
    results = [result("1", layout="canvas"), result("2", layout="canvas", late=True)]
    with pytest.raises(UserError, match=r"gives no time: 2\. List them in late.csv"):
        export(tmp_path / "a", results, policy=policy(), late="student,days late\n")
    assert not (tmp_path / "a" / "export").exists()
    done = export(tmp_path / "b", results, policy=policy(), late="student,days late\n2,3\n")
    assert scores(done) == {"1": "100", "2": "70"}
    assert "Late, but policy.yaml sets no late_penalty: 2" in export(tmp_path / "c", results).text()


def test_a_download_with_no_times_needs_a_list_of_the_late(tmp_path):
    results = [result("ana"), result("bo")]
    with pytest.raises(UserError, match="no time for ana, bo"):
        export(tmp_path / "a", results, policy=policy())
    late = "student,submitted\nbo,2026-03-04 09:00\n"
    done = export(tmp_path / "b", results, policy=policy(), late=late)
    assert scores(done) == {"ana": "100", "bo": "80"}


def test_adjustments_follow_the_penalty_and_show_in_the_feedback(tmp_path):
    adjustments = "student;points;comment\nana;2,5;Clear prose\nana;-1;No name\nbo;-50;Copied\n"
    results = [at("2026-03-03 12:00"), at("2026-03-01 12:00", "bo", 20)]
    done = export(tmp_path, results, policy=policy(), adjustments=adjustments)
    ana = rows(done)["ana"]
    columns = ("raw_score", "days_late", "late_penalty", "adjustment", "score", "Net/logits")
    assert [ana[column] for column in columns] == ["80", "1", "10", "1.5", "71.5", "80"]
    assert scores(done)["bo"] == "0"
    page = pages(done)["ana/feedback.html"]
    assert all(text in page for text in ("<b>71.5</b>", "1 day late", "Clear prose"))
    assert "Copied" not in page


def test_a_grader_error_is_no_zero_until_staff_set_a_score(tmp_path):
    results = [result("ana", None), result("bo", None)]
    adjustments = "student,points,final score,comment\nana,5,,Bonus\nbo,,88,Marked by hand\n"
    done = export(tmp_path, results, adjustments=adjustments, roster="student\nana\nbo\n")
    assert scores(done) == {"ana": "", "bo": "88"}
    assert list(pages(done)) == ["bo/feedback.html"]
    assert not done.complete


def test_the_roster_adds_zeros_and_links_kinds_of_id(tmp_path):
    roster = "Name,Student ID,Email\nAna Ñ,123,ana@example.edu\nBo Ø,456,bo@example.edu\n"
    adjustments = "email,points\nAna@Example.edu,1\n"
    results = [result("00123", 50), result("00999", 60)]
    done = export(tmp_path, results, roster=roster, adjustments=adjustments)
    assert scores(done) == {"00123": "51", "456": "0", "00999": "60"}
    assert rows(done)["00123"]["name"] == "Ana Ñ"
    assert "Not in the roster: 00999" in done.text()


def test_ids_that_differ_only_in_zeros_stay_apart(tmp_path):
    results = [result("007", 50), result("07", 50)]
    done = export(tmp_path / "a", results, adjustments="student,points\n07,1\n")
    assert scores(done) == {"007": "50", "07": "51"}
    with pytest.raises(UserError, match="row 2 fits"):
        export(tmp_path / "b", results, adjustments="student,points\n7,1\n")


def test_a_number_that_two_students_have_needs_its_kind(tmp_path):
    results = [result(student, 50) for student in "123"]
    roster = "canvas id,sis id\n1,2\n2,8\n3,9\n"
    with pytest.raises(UserError, match="the sis id of 1"):
        export(tmp_path / "a", results, roster=roster, adjustments="student,points\n2,1\n")
    done = export(tmp_path / "b", results, roster=roster, adjustments="SIS ID,points\n2,1\n")
    assert scores(done) == {"1": "51", "2": "50", "3": "50"}


def test_a_roster_of_other_ids_gives_nobody_a_zero(tmp_path):
    done = export(tmp_path, [result("ana")], roster="id\n1\n2\n")
    assert scores(done) == {"ana": "100"}
    assert "may be theirs" in done.text()


def test_a_groups_number_is_not_taken_for_a_students(tmp_path):
    files = {"roster": "id,group\n1,2\n2,1\n", "adjustments": "group,points\n2,5\n"}
    done = export(tmp_path, [result("1", 50), result("2", 50)], **files)
    assert scores(done) == {"1": "55", "2": "50"}


def test_group_members_share_the_work_and_its_lateness(tmp_path):
    done = export(
        tmp_path,
        [result("1", 90, layout="canvas", name="teamfern", late=True)],
        policy=policy(),
        roster="id,group\n1,Team Fern\n2,team fern\n3,Team Moss\n",
        late="student,days late\n2,2\n",
        extensions="group,days\nTeam Fern,1\n",
        adjustments="student,points\n2,3\n",
    )
    assert scores(done) == {"1": "80", "2": "83", "3": "0"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "extensions",
            "student,due\n\nana,03/04/2026",
            r"extensions.csv, row 3: .*day or the month",
        ),
        ("extensions", "student,due\nana,2026-02-03", "row 2: .*before the class's due date"),
        ("extensions", "student,days\nana,1\nAna,2", "row 3: ana also has an extension in row 2"),
        ("extensions", "student,due,days\nana,,", "row 2 needs either"),
        ("extensions", "student,when\nana,1", "needs a column headed due"),
        ("late", "student,days late\nana,1\nana,2", "row 3: an earlier row"),
        (
            "adjustments",
            "Lab 1\nstudent,points\nzed,1",
            "row 3: there is no student or group 'zed'",
        ),
        ("adjustments", 'student,points\nana,"1,250"', "row 2: .*decimals or thousands"),
        ("adjustments", "student,points,comment\nana,1,5", "row 2: .*decimal comma"),
        ("adjustments", "student,points\nana,1\nana,1", "row 3 repeats row 2"),
        ("adjustments", "student,points,final score\nana,1,\nana,,9", "row 3: .*only row"),
        ("adjustments", "student,points\n,1", "row 2 names no student"),
        ("roster", "student\nana\nbo\nANA", "roster.csv, row 4: 'ANA' is also in row 2"),
        ("roster", "id\n1.23457E+11", "row 2: a spreadsheet has cut an id"),
        ("roster", "ana\nbo", "needs a column of ids"),
        ("roster", "student,group\nana,A\nbo,A\ncy,A", "row 4: .*several submissions"),
        ("policy", "due: 2026-03-02", "needs a `time_zone`"),
        ("policy", "time_zone: America/Torronto", "such as America/Toronto"),
        ("policy", "time_zone: EST", "names a place"),
        ("policy", "late_penalty: {percent_per_day: 10}", "needs `due`"),
        ("policy", policy(penalty="per_day: 10"), "per_day"),
    ],
)
def test_a_wrong_file_names_the_place_and_the_cause(tmp_path, name, content, message):
    results = [at("2026-03-01 12:00", student) for student in ("ana", "bo")]
    with pytest.raises(UserError, match=message):
        export(tmp_path, results, **{"policy": policy(), name: content})


def test_a_workbook_in_place_of_a_csv_is_not_passed_over(tmp_path):
    (tmp_path / "Adjustments.xlsx").write_bytes(b"PK")
    with pytest.raises(UserError, match=r"save the sheet as adjustments\.csv"):
        export(tmp_path, [result("ana")])


def test_the_columns_always_add_up(tmp_path):
    rng = random.Random(0)
    results = [
        at(f"2026-03-{rng.randint(1, 14):02} 12:00", f"s{number}", rng.uniform(0, 110))
        for number in range(60)
    ]
    changes = "".join(f"s{number},{rng.uniform(-60, 20):.2f}\n" for number in range(40))
    settings = policy(penalty="percent_per_day: 7.5, percent_of: score")
    done = export(tmp_path, results, policy=settings, adjustments="student,points\n" + changes)
    assert len(rows(done)) == 60
    for row in rows(done).values():
        total = float(row["raw_score"]) - float(row["late_penalty"]) + float(row["adjustment"])
        assert 0 <= float(row["score"]) == pytest.approx(total)
