"""The store of marks, over invented results and through the real export."""

import csv
import multiprocessing
import random
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import pytest

from assignment.errors import UserError
from assignment.spec.records import Block
from autograder.gradebook.export.export_class import export_class
from autograder.gradebook.marking.comments import Comment, Comments
from autograder.gradebook.marking.store import MarkStore, StaleMark
from autograder.gradebook.policy.files import PolicyFiles
from autograder.spec.results import AnswerState, Question, RubricComment, student_folder
from tests.gradebook.export.exported import pages, rows, scores
from tests.review.invented import line, result, run_of, task

THIN = RubricComment(text="No reason is given", points=-4)
QUESTIONS = {"why": Question(text="Why?", points=10, comments=(THIN,))}


def asked(student, score=80, digest="first", **more):
    answers = {"why": AnswerState(state="answered", digest=digest)}
    return result(student, score, **more).replace(
        questions={"why": 10}, max_score=110, answers=answers
    )


def graded(out, results):
    for each in results:
        student_folder(out, each.student).mkdir(parents=True, exist_ok=True)
        (student_folder(out, each.student) / "result.json").write_text(each.to_json(), "utf-8")
    (out / "run.json").unlink(missing_ok=True)
    (out / "run.json").write_text(run_of(results).replace(questions=QUESTIONS).model_dump_json())
    return out


@pytest.fixture
def store(tmp_path):
    return MarkStore(graded(tmp_path, [asked("ana"), asked("bo"), asked("cy", 100)]))


def exported(store):
    return export_class(store.folder, "csv", PolicyFiles())


def on_disk(store, name="marks.csv"):
    with (store.folder / name).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_mark_is_in_the_file_the_export_and_the_feedback_at_once(store):
    [thin] = store.comments("why")
    store.set_mark("ana", "why", "7,5", "Très bien", seen=store.mark("ana", "why").version)
    store.set_mark("bo", "why", note="See run 2", reused=[thin.id], seen=None)
    assert [[*row.values()][:4] for row in on_disk(store)] == [
        ["ana", "why", "7.5", "Très bien"],
        ["bo", "why", "6", "No reason is given\nSee run 2"],
    ]
    done = exported(store)
    assert scores(done) == {"ana": "87.5", "bo": "86", "cy": ""}
    assert "why, marked 6 of 10: No reason is given" in pages(done)["bo/feedback.html"]
    assert "not used" not in done.text()
    again = MarkStore(store.folder)
    assert again.mark("bo", "why") == store.mark("bo", "why") and again.total("bo") == 86
    again.clear_mark("bo", "why", seen=None)
    assert scores(exported(store))["bo"] == ""


@pytest.mark.parametrize(
    "note", ["=1+1", "- a\n- b", "'=x", "5", "3/5", "'tis", 'a "b", c;d', "@好"]
)
def test_a_comment_stays_text_and_comes_back_as_typed(store, note):
    store.set_mark("ana", "why", 5, note, seen=None)
    assert on_disk(store)[0]["comment"][0] not in "=+-@0123456789"
    assert MarkStore(store.folder).mark("ana", "why").note == note
    assert rows(exported(store))["ana"]["comment"].endswith(f": {note}")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("ana", "why", 11), "out of 10"),
        (("ana", "why", "nan"), "not a number"),
        (("ana", "why", ""), "give why its points"),
        (("ana", "how", 1), "not a check"),
        (("zed", "why", 1), "no student"),
        (("ana", "Net/logits", 100), "give a reason"),
        (("ana", "why", 1, "a" * 10**5), "10,000 characters"),
        (("ana", "why", 1, "", ["gone"]), "not there any more"),
    ],
)
def test_a_wrong_mark_is_refused(store, arguments, message):
    with pytest.raises(UserError, match=message):
        store.set_mark(*arguments, seen=None)
    assert not (store.folder / "marks.csv").exists()


def test_changing_a_comment_changes_it_for_all_but_a_row_that_was_edited_by_hand(store):
    [thin] = store.comments("why")
    plot = store.add_comment("why", "No plot", "-1")
    store.set_mark("ana", "why", reused=[thin.id, plot.id], note="Mine", seen=None)
    store.set_mark("bo", "why", 5, reused=[thin.id], seen=None)
    store.set_mark("cy", "why", reused=[thin.id], seen=None)
    path = store.folder / "marks.csv"
    path.write_text(path.read_text().replace("cy,why,6", "cy,why,9"))
    new = store.change_comment(thin.id, "Say why", -2)
    assert [(row["points"], row["comment"]) for row in on_disk(store)] == [
        ("7", "Say why\nNo plot\nMine"),
        ("7", "Say why"),
        ("9", "No reason is given"),
    ]
    assert (store.comments("why"), store.uses(new.id)) == ([new, plot], 2)
    with pytest.raises(UserError, match="changed elsewhere"):
        store.change_comment(thin.id, "From an old tab", -1)
    with pytest.raises(UserError, match="off its marks first"):
        store.remove_comment(plot.id)
    assert store.set_mark("ana", "why", reused=[thin.id], seen=None).points == 8
    store.remove_comment(plot.id)
    assert store.change_comment(new.id, THIN.text, THIN.points) == thin
    assert MarkStore(store.folder).comments("why") == [thin]


def test_comments_count_up_from_zero_if_the_first_one_adds_points(store):
    store.remove_comment(store.comments("why")[0].id)
    slip = store.add_comment("why", "No plot", 3)
    assert store.set_mark("ana", "why", reused=[slip.id], seen=None).points == 3
    store.change_comment(slip.id, "No plot", -3)
    assert store.mark("ana", "why").points == 7


def test_an_edit_of_a_comment_that_a_kill_cut_short_is_finished(store):
    [thin] = store.comments("why")
    store.set_mark("ana", "why", reused=[thin.id], seen=None)
    half_done = Comments(store.folder / "comments.json", QUESTIONS)
    half_done.replace(thin, Comment.of("why", "Say why", -1))
    half_done.save()
    assert MarkStore(store.folder).mark("ana", "why").points == 9
    (store.folder / "comments.json").unlink()
    assert MarkStore(store.folder).mark("ana", "why").note == "Say why"


def test_a_check_is_set_for_a_mistake_and_undone_but_a_mark_of_its_own_stays(store):
    store.set_mark("bo", "Net/logits", 90, "On appeal", seen=None)
    store.set_for_mistake("Net/logits", "softmax_output", 100, "Our slides did so", ["ana", "bo"])
    assert [store.total(it) for it in store.students] == [100, 90, 100]
    MarkStore(store.folder).undo_for_mistake("Net/logits", "softmax_output")
    store.refresh()
    assert [store.total(it) for it in store.students] == [80, 90, 100]


def test_a_regrade_keeps_marks_and_tells_whose_work_changed(store):
    for student in ("ana", "bo"):
        store.set_mark(student, "why", 5, seen=None)
        store.set_mark(student, "Net/logits", 90, "On appeal", seen=None)
    opened = store.mark("ana", "why").version
    (store.folder / "run.json").unlink()  # as while `grade` runs
    store.set_mark("cy", "why", 1, seen=None)
    recoded = {"Net": task(80, code=(Block(at=line(1), source="new"),))}
    graded(store.folder, [asked("ana", digest="second"), asked("bo", tasks=recoded)])
    with pytest.raises(StaleMark):
        store.set_mark("ana", "why", 6, seen=opened)
    changed = [
        (s, i) for s in store.students for i, it in store.marks_of(s).items() if it.work_changed
    ]
    assert changed == [("ana", "why"), ("bo", "Net/logits")]
    assert not store.set_mark("ana", "why", 5, seen=None).work_changed
    assert "no student or group 'cy'" in store.problems[0] and len(on_disk(store)) == 5
    graded(store.folder, [asked("ana", digest="second"), asked("bo", tasks=recoded), asked("cy")])
    done = exported(store)
    assert scores(done) == {"ana": "95", "bo": "95", "cy": "81"}
    assert "still counts: bo: Net/logits\n" in done.text() + "\n"


def test_a_second_tab_cannot_write_over_a_mark_that_it_has_not_seen(store):
    other, seen = MarkStore(store.folder), store.mark("ana", "why").version
    other.set_mark("ana", "why", 3, seen=seen)
    with pytest.raises(StaleMark):
        store.set_mark("ana", "why", 9, seen=seen)
    assert store.mark("ana", "why").points == 3
    with pytest.raises(StaleMark):
        store.clear_mark("ana", "why", seen=seen)


def mark_many(folder, students):
    store = MarkStore(folder)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda student: store.set_mark(student, "why", 1, seen=None), students))


def mark_for_ever(folder, saved):
    store = MarkStore(folder)
    while True:
        store.set_mark("s0", "why", 1, f"save {saved.value + 1}", seen=None)
        saved.value += 1


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="it forks")
def test_processes_threads_and_a_kill_lose_no_mark(tmp_path):
    students, fork = [f"s{n}" for n in range(40)], multiprocessing.get_context("fork")
    graded(tmp_path, list(map(asked, students)))
    writers = [fork.Process(target=mark_many, args=(tmp_path, students[n::2])) for n in (0, 1)]
    for step in ("start", "join"):
        for writer in writers:
            getattr(writer, step)()
    saved = fork.RawValue("i")
    doomed = fork.Process(target=mark_for_ever, args=(tmp_path, saved))
    doomed.start()
    while saved.value < 20 and doomed.is_alive():
        doomed.join(0.01)
    doomed.kill()
    doomed.join()
    store = MarkStore(tmp_path)
    assert {store.mark(student, "why").points for student in students} == {1}
    assert int(store.mark("s0", "why").note.split()[1]) - saved.value in (0, 1)


def test_a_tas_own_sheet_keeps_its_columns_and_its_odd_rows(store):
    (store.folder / "roster.csv").write_text("student,email\nana,ana@example.org\nbo,\ncy,\n")
    sheet = "Email;Task;Check;Mark;Reason;My note\r\nana@example.org;why;;7,5;Très bien;ask Bo\r\n"
    sheet += "bo;Net;logits;90;;\r\ncy;why;;99;;=1+1\r\n"
    (store.folder / "marks.csv").write_bytes(sheet.encode("cp1252"))
    store.refresh()
    assert store.mark("ana", "why").points == Decimal("7.5") and "out of 10" in store.problems[0]
    store.set_mark("ana", "why", 8, seen=None)
    store.set_mark("bo", "Net/logits", 95, "Again", seen=None)
    kept = [(row["Mark"], row["My note"]) for row in on_disk(store)]
    assert kept == [("8", "ask Bo"), ("95", ""), ("99", "'=1+1")]
    store.set_mark("cy", "why", 9, seen=None)
    assert not store.problems
    assert scores(exported(store)) == {"ana": "88", "bo": "", "cy": "109"}


def test_a_file_that_cannot_be_read_or_written_is_never_lost(store, monkeypatch):
    store.set_mark("ana", "why", 1, seen=None)
    path = store.folder / "marks.csv"
    whole = path.read_text()
    path.write_text(whole + 'bo,why,2,"cut')
    with pytest.raises(UserError, match="row 3"):
        store.set_mark("cy", "why", 3, seen=None)
    assert path.read_text().endswith("cut")
    path.write_text(whole)

    def held_open(*_):
        raise PermissionError("in use")

    monkeypatch.setattr(type(path), "replace", held_open)
    with pytest.raises(UserError, match="close it"):
        store.set_mark("ana", "why", 3, seen=None)
    assert store.mark("ana", "why").points == 1


@pytest.mark.parametrize(
    ("put_back", "expected"),
    [(True, {"ana": "87", "bo": "88", "cy": "101"}), (False, {"ana": "85", "bo": "", "cy": "91"})],
)
def test_marks_that_an_open_spreadsheet_wrote_over_are_never_lost_unnoticed(
    store, put_back, expected
):
    path = store.folder / "marks.csv"
    store.set_mark("ana", "why", 5, seen=None)
    store.set_mark("cy", "why", 2, seen=None)
    store.set_mark("cy", "Net/logits", 90, "A slip", seen=None)
    left_open = path.read_text().replace("cy,why,2", "cy,why,1")
    store.set_mark("ana", "why", 7, seen=None)
    store.set_mark("bo", "why", 8, "=Très bien", seen=None)
    store.clear_mark("cy", "Net/logits", seen=None)
    with (store.folder / "marks.csv.log").open("a") as log:
        log.write('\n{"number": 7, "chan')
    path.write_text(left_open.replace(",", ";"))

    gone = r"gone: why of ana \(7\), why of bo \(8\), Net/logits of cy \(unmarked\)\. Close"
    for step in (exported, lambda it: it.set_mark("bo", "why", 1, seen=None)):
        with pytest.raises(UserError, match=gone):
            step(store)
    MarkStore(store.folder).settle_loss(put_back=put_back)
    assert scores(exported(store)) == expected
    store.set_mark("bo", "why", 1, seen=None)


def test_a_sheet_from_before_the_app_is_an_older_copy_and_an_edit_of_the_latest_is_not(store):
    path, by_hand = store.folder / "marks.csv", "student,item,points\ncy,why,1\n"
    path.write_text(by_hand)
    for student in ("ana", "bo"):
        store.set_mark(student, "why", 5, seen=None)
    *kept, _ = path.read_text().replace("ana,why,5", "ana,why,6").splitlines()
    path.write_text("\n".join(kept))
    assert scores(exported(store)) == {"ana": "86", "bo": "", "cy": "101"}
    path.write_text(by_hand)
    assert "why of ana (5), why of bo (5)" in MarkStore(store.folder).loss
    path.write_text("")
    store.settle_loss(put_back=False)
    assert set(scores(exported(store)).values()) == {""}


def test_a_groups_mark_counts_for_members_whom_the_roster_adds_later(store):
    store.set_mark("ana", "why", 5, seen=None)
    roster = (
        "student,group,section,TA\nana,Ferns,1,Mo\ndi,Ferns,2,Mo\ned,Ferns,2,Mo\nbo,,,\ncy,,,\n"
    )
    (store.folder / "roster.csv").write_text(roster)
    with (store.folder / "marks.csv").open("a") as file:
        file.write("ed,why,2\n")
    store.set_mark("ana", "why", 6, seen=None)
    assert [member.id for member in store.students["ana"].members] == ["ana", "di", "ed"]
    assert scores(exported(store)) == {"ana": "86", "bo": "", "cy": "", "di": "86", "ed": "82"}


def test_files_of_several_tas_combine_and_a_conflict_is_named_and_settled(store):
    store.set_mark("ana", "why", 5, seen=None)
    store.set_mark("bo", "why", 5, seen=None)
    theirs = "student,item,points\nana,why,5\nbo,why,6\ncy,why,7\n"
    (store.folder / "marks-mo.csv").write_text(theirs)
    with pytest.raises(
        UserError, match=r"mo.csv, row 3: why of bo .*marks.csv, row 3, with 5 points"
    ):
        exported(store)
    assert not (store.folder / "export").exists()
    store.refresh()
    assert store.problems == [store.mark("bo", "why").conflict] and "mo.csv" in store.problems[0]
    store.set_mark("bo", "why", 6, seen=None)
    assert scores(exported(store)) == {"ana": "85", "bo": "86", "cy": "107"}


def test_the_files_of_two_tas_can_also_be_joined_into_one(store):
    path, parts = store.folder / "marks.csv", []
    for student in ("ana", "bo"):
        store.set_mark(student, "why", 5, "Très bien", seen=None)
        parts.append(path.read_bytes())
        path.unlink()
    path.write_bytes(b"".join(parts))
    assert scores(exported(store)) == {"ana": "85", "bo": "85", "cy": ""}


def test_after_any_series_of_steps_the_export_agrees_with_the_store(store):
    chance, stores = random.Random(16), [store, MarkStore(store.folder)]
    for step in range(120):
        one, student = chance.choice(stores), chance.choice(list(store.students))
        one.refresh()
        ids = [comment.id for comment in one.comments("why")]
        points, kind = chance.choice([-7, -2.5, 0, 3]), chance.randrange(6)
        if kind == 0:
            one.add_comment("why", f"- text {step % 5}", points)
        elif kind == 1:
            one.change_comment(chance.choice(ids), f"text {step % 5}", points)
        elif kind == 2:
            one.clear_mark(student, "why", seen=None)
        else:
            reused = chance.choices(ids, k=2)
            one.set_mark(student, "why", chance.choice([None, 4]), "note", reused, seen=None)
        fresh = MarkStore(store.folder)
        marks = {it: one.mark(it, "why") for it in one.students}
        assert marks == {it: fresh.mark(it, "why") for it in one.students}
        assert all(mark.reused for mark in marks.values() if mark.points is not None)
    totals = {it: one.total(it) for it in marks if marks[it].points is not None}
    assert {it: Decimal(score) for it, score in scores(exported(one)).items() if score} == totals


def test_the_uploaders_own_row_is_an_exception_like_any_other_members(store):
    (store.folder / "roster.csv").write_text("student,group\nana,Ferns\ndi,Ferns\n")
    (store.folder / "marks.csv").write_text("student,item,points\nana,why,2\n")
    store.refresh()
    assert (store.mark("ana", "why").points, store.exceptions("ana")) == (None, ["why"])
    store.set_mark("ana", "why", 6, seen=None)
    assert not store.problems
    assert scores(exported(store)) == {"ana": "82", "bo": "", "cy": "", "di": "86"}


def test_a_groups_mark_follows_its_work_to_another_uploader(store):
    (store.folder / "roster.csv").write_text("student,group\nana,Ferns\ndi,Ferns\n")
    store.set_mark("ana", "why", 6, seen=None)
    (store.folder / "students/ana").rename(store.folder / "students/di")
    graded(store.folder, [asked("di", digest="second")])
    store.refresh()
    assert store.mark("di", "why").work_changed
    store.set_mark("di", "why", 7, seen=None)
    assert scores(exported(store)) == {"ana": "87", "di": "87"}


def test_an_edited_comment_counts_in_another_tas_file_before_the_app_has_seen_it(store):
    [thin] = store.comments("why")
    store.set_mark("bo", "why", reused=[thin.id], seen=None)
    theirs = (store.folder / "marks.csv").read_bytes()
    store.set_mark("ana", "why", 5, seen=None)
    store.clear_mark("bo", "why", seen=None)
    store.change_comment(thin.id, "Say why", -1)
    (store.folder / "marks-mo.csv").write_bytes(theirs)
    before = rows(exported(store))
    assert before["bo"]["score"] == "89" and before["bo"]["comment"].endswith("Say why")
    store.refresh()
    assert rows(exported(store)) == before


def test_a_mark_waits_for_another_look_once_its_item_has_other_points(store):
    [thin] = store.comments("why")
    store.set_mark("ana", "why", reused=[thin.id], seen=None)
    store.set_mark("bo", "why", 10, seen=None)
    store.set_mark("cy", "why", 0, seen=None)
    opened = store.mark("bo", "why").version
    doubled = {"questions": {"why": 20}, "max_score": 120}
    graded(store.folder, [asked(it).replace(**doubled) for it in ("ana", "bo", "cy")])
    done = exported(store)
    assert scores(done) == {"ana": "", "bo": "", "cy": "80"} and not done.complete
    assert "the points of why have changed" in done.text()
    with pytest.raises(StaleMark):
        store.set_mark("bo", "why", 10, seen=opened)
    assert [store.is_settled(it, "why") for it in store.students] == [False, False, True]
    mark = store.mark("ana", "why")
    assert (mark.was_out_of, mark.is_typed) == (10, False)
    store.set_mark("ana", "why", reused=mark.reused, seen=None)
    assert scores(exported(store))["ana"] == "96"


def test_files_that_are_given_stand_in_for_the_folders_but_lose_none_of_its_marks(store):
    store.set_mark("ana", "why", 5, seen=None)
    other = store.folder / "from-mo.csv"
    other.write_text("student,item,points\nbo,why,6\n")
    with pytest.raises(UserError, match=r"ana would lose their mark for why.*add --marks"):
        export_class(store.folder, "csv", PolicyFiles(marks=other))
    both = PolicyFiles(marks=other, more_marks=(store.folder / "marks.csv",))
    assert scores(export_class(store.folder, "csv", both)) == {"ana": "85", "bo": "86", "cy": ""}
    other.write_text("student,item,points\nana,why,7\n")
    assert scores(export_class(store.folder, "csv", PolicyFiles(marks=other)))["ana"] == "87"
