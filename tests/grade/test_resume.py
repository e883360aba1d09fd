"""Kills, reruns and regrades, all compared with one unbroken run."""

import contextlib
import errno
import os
import shutil
import subprocess
import sys

import psutil
import pytest

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from autograder.grade import judging, out_folder
from autograder.grade.evidence_source import StoredEvidence
from autograder.grade.grade_class import GradeOptions, grade_class
from autograder.grade.machine import Machine
from tests.grade.classes import (
    FULL,
    SOFTMAX,
    answer,
    grade,
    grade_here,
    results_in,
    scores_in,
    start_grading,
    wait_until,
    write_class,
    write_lab,
)
from tests.holding import held

pytestmark = [pytest.mark.linux, pytest.mark.usefixtures("shared_workers")]

NAP = "if not hasattr(torch, 'slept'): torch.slept = time.sleep(0.4)"
CLASS = {
    "ana": answer(),
    "bo": answer(tail=SOFTMAX),
    "chloé": answer(init=NAP),
    "dev": answer(init=NAP, forward="raise KeyError"),
    "eli": "",
}
SCORES = {"ana": FULL, "bo": FULL - 1, "chloé": FULL, "dev": FULL // 2, "eli": 0}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    place = tmp_path_factory.mktemp("unbroken")
    write_lab(place / "lab")
    write_class(place / "class", CLASS)
    done = grade_here(place)
    assert done.returncode == 0, done.stderr
    assert scores_in(place / "out") == SCORES
    assert "Nothing to grade:\n  eli: " in done.stdout
    return place


@pytest.fixture
def place(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "copy")


@pytest.fixture
def ran(monkeypatch):
    """The names of the tasks for which student code is run."""
    names, submit = [], Machine.submit

    def counted(self, jobs, *more):
        names.extend(job.program.name for job in jobs)
        return submit(self, jobs, *more)

    monkeypatch.setattr(Machine, "submit", counted)
    return names


def again(place, **options):
    return grade_class(place / "class", place / "lab", place / "out", GradeOptions(**options))


def same_results(one, other):
    tables = [(out / "grades.csv").read_bytes() for out in (one, other)]
    return results_in(one) == results_in(other) and tables[0] == tables[1]


def in_front(folder):
    return os.pathsep.join([str(folder), *filter(None, [os.environ.get("PYTHONPATH")])])


def alive(processes):
    def running(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return list(filter(running, processes))


def test_a_table_that_is_open_in_excel_costs_only_itself(place, monkeypatch):
    (place / "out/grades.csv").write_text("as it was")
    (place / "class/bo/models.py").write_text("")
    with held(monkeypatch, "grades.csv"):
        summary = again(place)
    assert "grades.csv could not be written" in summary.text()
    assert (place / "out/grades.csv").read_text() == "as it was"
    assert (place / "out/run.json").exists() and scores_in(place / "out")["bo"] == 0
    summary = again(place)
    assert not (summary.held or summary.changed)
    assert "chloé" in (place / "out/grades.csv").read_text("utf-8")


def test_after_sigkill_the_same_command_gives_the_same_grades(place):
    process = start_grading(place, "--jobs", "1", out="broken")
    wait_until(lambda: (place / "broken/students/bo/result.json").exists())
    family = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.communicate()
    assert family and len(results_in(place / "broken")) < len(CLASS)
    wait_until(lambda: not alive(family) and not list((place / "tmp").iterdir()))
    (place / "broken/students/bo/.result.json.1.part").write_text("{")

    done = grade_here(place, out="broken")
    assert done.returncode == 0 and "ana:" not in done.stderr
    assert same_results(place / "broken", place / "out")
    assert list((place / "broken").rglob("*.part")) == []


def test_an_interrupt_leaves_nothing_and_a_second_run_is_kept_out(place):
    """The command turns SIGTERM into the KeyboardInterrupt that Ctrl-C gives."""
    write_class(place / "class", {"fay": answer(init="open('here', 'w')\ntime.sleep(3600)")})
    process = start_grading(place)
    wait_until(lambda: list((place / "tmp").glob("*/*/scratch/**/here")))
    family = psutil.Process(process.pid).children(recursive=True)
    with pytest.raises(UserError, match="another `autograder grade` is writing"):
        again(place)
    process.terminate()
    _, errors = process.communicate()
    assert process.returncode == 130 and "Traceback" not in errors
    assert (alive(family), list((place / "tmp").iterdir())) == ([], [])
    assert scores_in(place / "out") == SCORES


def test_with_nothing_changed_nothing_is_written_and_torch_is_not_imported(place):
    (place / "poison").mkdir()
    (place / "poison/torch.py").write_text(f"open({str(place / 'imported')!r}, 'w')\n1 / 0")
    (place / "out/policy.yaml").write_text("the TA's own")
    files = [path for path in (place / "out").rglob("*.*") if path.is_file()]
    before = [path.stat().st_mtime_ns for path in files]
    done = grade(place, PYTHONPATH=in_front(place / "poison"))
    assert done.returncode == 0 and "0 graded now, 5 unchanged" in done.stdout
    assert [path.stat().st_mtime_ns for path in files] == before
    assert not (place / "imported").exists()


def test_new_points_run_no_student_code(place, ran):
    points = {"shape": 0.1, "logits": 0.2, "overfit": 0}
    write_lab(place / "lab", points={"First": points, "Second": points}, bonus=["First"])
    again(place)
    assert scores_in(place / "out") == {"ana": 0.6, "bo": 0.4, "chloé": 0.6, "dev": 0.3, "eli": 0}
    assert results_in(place / "out")["ana"]["max_score"] == 0.3
    assert ran == []


def test_damaged_files_are_made_again_without_running_anything(place, unbroken, ran):
    (place / "out/students/ana/result.json").write_text("{")
    (place / "out/students/bo/feedback.html").unlink()
    (place / "out/grades.csv").write_text("")
    assert again(place).changed == ("ana", "bo")
    assert same_results(place / "out", unbroken / "out") and ran == []


def test_a_changed_contract_runs_its_task_and_a_changed_answer_its_student(place, ran):
    write_lab(place / "lab", outputs=4)
    write_class(place / "class", {"ana": answer().replace("36, 3", "36, 4")})
    shutil.rmtree(place / "class/dev")
    assert again(place, drop_others=True).run.students == ("ana", "bo", "chloé", "eli")
    assert sorted(ran) == ["First", "First", "First", "Second"]
    assert "dev" not in (place / "out/grades.csv").read_text()


def test_members_of_a_group_share_one_run(place, ran):
    write_class(place / "class", dict.fromkeys(["fay", "gus"], answer(forward="x = x + 1")))
    again(place)
    assert len(ran) == len(set(ran)) > 0
    assert scores_in(place / "out")["fay"] == scores_in(place / "out")["gus"] == FULL


def test_another_torch_runs_everything_again(place):
    (place / "newer/torch-99.dist-info").mkdir(parents=True)
    (place / "newer/torch-99.dist-info/METADATA").write_text("Name: torch\nVersion: 99\n")
    (place / "newer/torch.py").write_text("raise ImportError('the newer torch')")
    done = grade(place, PYTHONPATH=in_front(place / "newer"))
    assert done.returncode == 2
    assert "PyTorch could not be started: ImportError: the newer torch" in done.stderr


def test_one_student_is_regraded_and_it_is_recorded_when_unconfined(place, ran):
    write_class(place / "class", {"bo": answer()})
    with pytest.raises(UserError, match="no student 'anna'; did you mean 'ana'"):
        again(place, students=("anna",))
    summary = again(place, students=("ana",), sandbox=False)
    assert (ran, summary.changed) == (["First", "Second"], ("ana",))
    assert scores_in(place / "out") == SCORES
    assert results_in(place / "out")["ana"]["confinement"] == "none"
    assert "without confinement" in summary.text()


def test_a_full_disk_is_explained_and_the_run_carries_on(place, unbroken, monkeypatch, ran):
    def no_room(path, content):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    shutil.rmtree(place / "out/students/bo")
    with monkeypatch.context() as patch, pytest.raises(UserError, match="Make room"):
        patch.setattr(out_folder, "write_atomically", no_room)
        again(place)
    assert not (place / "out/run.json").exists()
    again(place)
    assert same_results(place / "out", unbroken / "out") and ran == []


def test_our_own_fault_is_no_zero_and_is_tried_again(place, unbroken, monkeypatch):
    judge = judging.judge

    def faulty(job, evidence, reference):
        return judge(job, evidence, reference) if evidence.error else 1 / 0

    shutil.rmtree(place / "out/students/bo")
    with monkeypatch.context() as patch:
        patch.setattr(judging, "judge", faulty)
        summary = again(place)
    assert summary.errors == ("bo",) and "ZeroDivisionError" in summary.text()
    assert scores_in(place / "out") == SCORES | {"bo": None}
    assert again(place).changed == ("bo",)
    assert same_results(place / "out", unbroken / "out")


def test_evidence_of_our_own_fault_is_not_kept(tmp_path):
    stored = StoredEvidence(tmp_path / "ana")
    stored.latest = {"good": Evidence(), "bad": Evidence(error="ours")}
    stored.save()
    assert StoredEvidence(tmp_path / "ana").earlier == {"good": Evidence()}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"lab": "mnsit"}, "there is no lab 'mnsit'"),
        ({"lab": "mnist"}, "holds the grades of tiles"),
        ({"out": "class/out"}, "--out must lie outside"),
    ],
)
def test_a_bad_call_is_explained_and_changes_nothing(place, unbroken, options, words):
    done = grade_here(place, **options)
    assert done.returncode == 2 and words in done.stderr
    assert same_results(place / "out", unbroken / "out")


def test_a_tas_own_table_is_not_overwritten(place):
    (place / "grades.csv").write_text("the TA's own")
    with pytest.raises(UserError, match="would be overwritten"):
        grade_class(place / "class", place / "lab", place)


def test_a_terminal_gets_a_bar(place):
    import pty

    shutil.rmtree(place / "out/students/bo")
    ours, theirs = pty.openpty()
    start = "from autograder.commands import main; main()"
    command = [sys.executable, "-c", start, "grade", "class", "--lab", "lab", "--out", "out"]
    subprocess.run(
        command, cwd=place, stderr=theirs, env=os.environ | {"TERM": "xterm"}, check=True
    )
    shown = os.read(ours, 2**16).decode()
    os.close(ours)
    os.close(theirs)
    assert "Grading" in shown and "left" in shown and "[1/1]" not in shown


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_grades(place, monkeypatch):
    distributed = pytest.importorskip("distributed")
    (place / "workers").mkdir()
    monkeypatch.setenv("TMPDIR", str(place / "workers"))
    shape = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1"}
    with (
        distributed.LocalCluster(**shape, dashboard_address=None) as cluster,
        distributed.Client(cluster) as client,
    ):
        [worker] = map(psutil.Process, client.run(os.getpid).values())
        process = start_grading(place, "--scheduler", cluster.scheduler_address, out="far")
        wait_until(lambda: any(warm.children() for warm in worker.children()))
        worker.kill()  # while it runs a task. Dask starts another
        _, errors = process.communicate()
        assert process.returncode == 0, errors
        assert same_results(place / "far", place / "out")
        wait_until(lambda: not list((place / "workers").glob("torch-lab-kit-*")))

        cluster.scale(0)
        wait_until(lambda: not client.nthreads())
        process = start_grading(place, "--scheduler", cluster.scheduler_address, out="none")
        assert "has no worker" in process.stderr.readline()
        process.terminate()
        assert "Stopped" in process.communicate()[1] and process.returncode == 130
