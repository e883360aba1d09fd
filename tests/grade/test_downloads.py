"""Several downloads into one folder, through the real commands. All people are invented."""

import json
import shutil

import pytest

from assignment.spec.questions import answers_template
from autograder.grade.evidence_source import EvidenceSource
from autograder.grade.grade_class import grade_class
from autograder.review import feedback
from tests.grade.classes import SOFTMAX, answer, grade_here, results_in, write_class, write_lab
from tests.gradebook.export.commands import export
from tests.intake import layouts

pytestmark = [pytest.mark.linux, pytest.mark.usefixtures("shared_workers")]

ROSTER = "student\nana\nbo\ncy\ndi\n"
DOUBLED = {name: {"shape": 4, "logits": 2, "overfit": 4} for name in ("First", "Second")}
MOVED = {name: {"shape": 1, "logits": 2, "overfit": 2} for name in ("First", "Second")}


@pytest.fixture(scope="module")
def first_download(tmp_path_factory):
    place = tmp_path_factory.mktemp("downloads")
    write_lab(place / "lab")
    write_class(place / "class", {"ana": answer(), "bo": answer(tail=SOFTMAX)})
    write_class(place / "late", {"cy": answer()})
    assert grade_here(place).returncode == 0
    return place


@pytest.fixture
def place(first_download, tmp_path):
    return shutil.copytree(first_download, tmp_path / "copy")


def test_a_latecomer_joins_the_class_and_is_regraded_with_it(place):
    done = grade_here(place, work="late")
    assert done.returncode == 0 and "takes them out): ana, bo" in done.stdout
    exported = export(place / "out", roster=ROSTER)
    assert (exported.status, exported.scores()) == (
        0,
        {"ana": "10", "bo": "9", "cy": "10", "di": "0"},
    )

    write_lab(place / "lab", points=DOUBLED)
    assert grade_here(place).returncode == 0
    assert export(place / "out").scores() == {"ana": "20", "bo": "18", "cy": "20", "di": "0"}

    shutil.rmtree(place / "late")
    write_lab(place / "lab")
    done = grade_here(place)
    assert done.returncode == 1 and "grade their download again: cy" in done.stdout
    exported = export(place / "out")
    assert (exported.status, exported.scores()) == (
        1,
        {"ana": "10", "bo": "9", "cy": "", "di": "0"},
    )


@pytest.mark.parametrize("has_rules", [True, False])
def test_a_result_that_lost_its_receipt_is_still_outdated_by_new_rules(place, has_rules):
    shutil.rmtree(place / "out/.cache/receipts")
    stored = results_in(place / "out")["bo"]
    assert stored.pop("rules")
    if not has_rules:
        (place / "out/students/bo/result.json").write_text(json.dumps(stored))
    shutil.rmtree(place / "class/bo")
    write_lab(place / "lab", **{"hidden": {"seed": 5}} if has_rules else {"points": MOVED})
    assert "grade their download again: bo" in grade_here(place).stdout
    assert export(place / "out").scores() == {"ana": "10", "bo": ""}
    assert (place / "out/grades.csv").read_text().endswith("bo,,,10,,,,,,,,,outdated\n")
    page = (place / "out/index.html").read_text()
    assert "Median</dt><dd>10 " in page and "an earlier lab or rubric" in page


def test_unpacked_work_goes_along_when_the_folder_is_moved(place):
    late = layouts.write(place / "late.zip", {"cy/a.py": answer(), "di/a.py": answer()})
    assert grade_here(place, work=late).returncode == 0
    (place / "out").rename(place / "moved")
    write_lab(place / "lab", points=DOUBLED)
    assert grade_here(place, out="moved").returncode == 0
    assert export(place / "moved").scores()["cy"] == "20"


@pytest.mark.parametrize(("work_is_gone", "score"), [(False, "10"), (True, "")])
def test_a_deleted_folder_takes_no_latecomer_out_of_the_class(place, work_is_gone, score):
    grade_here(place, work="late")
    shutil.rmtree(place / "out/students/cy")
    if work_is_gone:
        shutil.rmtree(place / "late")
    assert grade_here(place).returncode == work_is_gone
    assert export(place / "out", roster=ROSTER).scores()["cy"] == score


def test_a_lost_result_stays_lost_when_its_empty_folder_is_deleted(place):
    grade_here(place, work="late")
    shutil.rmtree(place / "late")
    for _ in range(2):
        shutil.rmtree(place / "out/students/cy")
        assert grade_here(place).returncode == 1
    shutil.rmtree(place / "out/students/cy")
    assert export(place / "out", roster=ROSTER).scores()["cy"] == ""
    assert grade_here(place, "--drop-others").returncode == 0


def test_a_reworded_question_changes_no_answer(place):
    def ask(question):
        with (write_lab(place / "lab", questions={"why": 5}) / "lab.yaml").open("a") as lab:
            lab.write(f"questions: {{why: {question}}}\n")
        assert grade_here(place).returncode == 0
        return {student: it["answers"] for student, it in results_in(place / "out").items()}

    first = "Tell us why you chose this design."
    given = answers_template("Sorting tiles", {"why": first})
    (place / "class/ana/answers.md").write_text(given + "It is small.")
    (place / "class/bo/answers.md").write_text(given)
    before = ask(first)
    assert before["bo"]["why"]["state"] == "blank" and ask("Justify your model.") == before


def test_the_class_outlives_its_cache_and_an_unfinished_run(place):
    shutil.rmtree(place / "out/.cache")
    (place / "out/.cache").mkdir()
    (place / "out/run.json").unlink()
    assert grade_here(place, work="late").returncode == 0
    assert export(place / "out").scores() == {"ana": "10", "bo": "9", "cy": "10"}


def test_dropping_takes_an_option_and_gives_no_zero(place):
    shutil.rmtree(place / "class/bo")
    done = grade_here(place, "--drop-others")
    assert done.returncode == 0 and "dropped: bo" in done.stdout
    assert (place / "out/dropped/bo/result.json").exists()
    assert export(place / "out").scores() == {"ana": "10"}
    exported = export(place / "out", roster="student\nana\nbo\n")
    assert (exported.status, exported.scores()) == (1, {"ana": "10", "bo": ""})


def test_work_on_disk_is_never_exported_as_nothing_handed_in(place):
    run = json.loads((place / "out/run.json").read_bytes())
    strays = ["Lab 1 by Di Oakes.py is not in a student's folder"]
    (place / "out/run.json").write_text(
        json.dumps(run | {"students": ["ana"], "unmatched": strays})
    )
    done = export(place / "out", roster="student,name\nana,\nbo,\ncy,\n4,Di Oakes\n")
    assert (done.status, done.scores()) == (1, {"ana": "10", "bo": "", "cy": "0", "4": ""})


def stop_while_grading_the_latecomer(place, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(feedback, "tasks_html", interrupt)
        grade_class(place / "late", place / "lab", place / "out")


def test_a_stopped_run_forgets_no_stray_file_of_an_earlier_download(place, monkeypatch):
    (place / "class/Lab 1 by Di Oakes.py").write_text(answer())
    assert grade_here(place).returncode == 0
    stop_while_grading_the_latecomer(place, monkeypatch)
    assert "is unfinished" in export(place / "out").said
    shutil.rmtree(place / "out/.cache")
    assert grade_here(place, work="late").returncode == 0
    done = export(place / "out", roster="student,name\nana,\nbo,\ncy,\n4,Di Oakes\n")
    assert done.scores() == {"ana": "10", "bo": "9", "cy": "10", "4": ""}


def test_after_a_stopped_run_another_lab_cannot_overwrite_the_class(place, monkeypatch):
    stop_while_grading_the_latecomer(place, monkeypatch)
    assert "holds the grades of tiles" in grade_here(place, work="late", lab="mnist").stderr


def test_a_student_with_no_readable_result_can_be_dropped(place):
    shutil.rmtree(place / "class/bo")
    shutil.rmtree(place / "out/.cache/receipts")
    (place / "out/students/bo/result.json").write_text("{")
    done = grade_here(place, "--drop-others")
    assert done.returncode == 0 and "dropped: bo" in done.stdout


def test_blackboard_in_dutch_and_a_later_attempt_from_another_download(place):
    def download(name, people):
        entries = layouts.blackboard(people).items()
        dutch = {"_attempt_": "_poging_", "Name:": "Naam:", "Filename:": "Bestandsnaam:"}
        for english, word in dutch.items():
            entries = [[text.replace(english, word) for text in entry] for entry in entries]
        return layouts.write(place / name, dict(entries))

    mara, zoe = (it.handing_in({"a.py": answer(tail=SOFTMAX)}) for it in layouts.PEOPLE[:2])
    again = mara.handing_in({"a.py": answer()}, at=mara.at.replace(day=3))
    for work in (download("a.zip", [mara, zoe]), download("b.zip", [again]), place / "a.zip"):
        assert grade_here(place, work=work, out="dutch").returncode == 0
    found = {row["name"]: row["score"] for row in export(place / "dutch").rows()}
    assert found == {mara.name: "10", zoe.name: "9"}


def test_moodle_names_stay_whole_and_a_latecomer_keeps_the_feedback_upload(place):
    names = {"103": "Min-jun Kim", "104": "Min-seo Lee", "105": "Grupa Ivanova"}
    entries = {f"{name}_{n}_assignsubmission_file/a.py": answer() for n, name in names.items()}
    grade_here(place, work=layouts.write(place / "moodle", entries), out="all")
    assert {n: it["origin"]["name"] for n, it in results_in(place / "all").items()} == names

    grade_here(place, work="late", out="all")
    lines = [f"Participant {n},{name},,,10" for n, name in names.items()]
    worksheet = [
        "Identifier,Full name,Username,Grade,Maximum Grade",
        *lines,
        "Participant 9,Cy,cy,,10",
    ]
    done = export(place / "all", "moodle", gradebook="\n".join(worksheet))
    assert [row["Grade"] for row in done.rows("moodle-grades.csv")] == ["10.00"] * 4
    assert len(done.feedback("moodle-feedback.zip")) == 3
    assert list(done.feedback()) == ["cy/feedback.html"]


def test_a_moodle_group_keeps_its_id_alone_and_under_another_name(place):
    for at, names in enumerate([["Team Fern_88", "Team Oak_89"], ["Team Fern_88"], ["Ferns_88"]]):
        entries = {f"{name}_assignsubmission_file/a.py": "" for name in names}
        grade_here(place, work=layouts.write(place / f"moodle{at}", entries), out="groups")
        assert list(results_in(place / "groups")) == ["group-88", "group-89"]


def test_other_work_with_a_lower_score_is_pointed_out(place):
    done = grade_here(place, work=write_class(place / "empty", {"ana": "", "bo": ""}))
    assert "lower score:\n  ana: 0, where it was 10" in done.stdout


@pytest.mark.parametrize(("file", "score"), [("feedback.html", "9"), ("result.json", None)])
def test_a_file_that_cannot_be_written_costs_no_other_student(place, file, score):
    (place / "out/students/bo" / file).unlink()
    (place / "out/students/bo" / file).mkdir()
    done = grade_here(place)
    assert done.returncode == 1 and "Grader errors:\n  bo: " in done.stdout
    scores = export(place / "out").scores()
    assert (scores["ana"], scores.get("bo")) == ("10", score)


@pytest.mark.parametrize(("module", "step"), [(feedback, "tasks_html"), (EvidenceSource, "_key")])
def test_a_fault_at_any_stage_names_one_student(place, monkeypatch, module, step):
    working = getattr(module, step)

    def faulty(*arguments):
        return 1 / 0 if "softmax(dim" in repr(arguments) else working(*arguments)

    monkeypatch.setattr(module, step, faulty)
    shutil.rmtree(place / "out/students")
    summary = grade_class(place / "class", place / "lab", place / "out")
    assert summary.errors == ("bo",) and "ZeroDivisionError" in summary.text()
    assert results_in(place / "out")["ana"]["score"] == 10


def test_a_damaged_result_costs_no_other_student_the_export(place):
    (place / "out/students/bo/result.json").write_text("{")
    done = export(place / "out", roster="student\nana\nbo\n")
    assert (done.status, done.scores()) == (1, {"ana": "10", "bo": ""})
    assert "damaged; grade again: bo" in done.said
