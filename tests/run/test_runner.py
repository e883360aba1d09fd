import os
import signal
import sys
import tempfile
import time

import psutil
import pytest

from assignment.errors import UserError
from assignment.kinds.common.evidence import Evidence
from assignment.kinds.job import Job
from assignment.kinds.model.contract import ModelTask
from assignment.kinds.model.evidence import Derivation
from assignment.load.program import Problem, Program
from assignment.run import processes
from assignment.run.limits import Limits
from assignment.run.runner import Runner
from tests.run.jobs import FIRST_LINE, TASK, crash_in, job_with, ran_well

linux = pytest.mark.skipif(sys.platform != "linux", reason="forks, or needs Linux's limits")

QUICK = Limits(call_seconds=0.5)
SMALL = Limits(memory_mb=200, file_mb=2, output_mb=1, evidence_mb=1)
WHOLE_TASK = ModelTask(**dict(TASK) | {"checks": ("shape", "derivation", "overfit")})
EVERY_PIPE = """
    import stat
    for descriptor in range(3, 64):
        try:
            if stat.S_ISFIFO(os.fstat(descriptor).st_mode):
                os.write(descriptor, {})
        except OSError:
            pass
"""
FORGED = b'{"token":"0","section":{"error":"forged"}}\n'

# Code, limits, the limit that ends it, part of the message, and its line from FIRST_LINE on.
STOPS = {
    "loop": ("while True:\n    x = x + 0\n    x = x * 1", QUICK, "call_time", "0.5 s of CPU", 0),
    "loop in C": ("sum(range(10**14))", QUICK, "call_time", "in one call", 0),
    "sleep": ("x = x + 0\ntime.sleep(3600)", QUICK, "wall_time", "slept or waited", 1),
    "naps": ("while True: time.sleep(0.01)", QUICK, "wall_time", "slept or waited", 0),
    "stopped": ("os.kill(os.getpid(), 19)", QUICK, "wall_time", "slept or waited", 0),
    "slow in all": ("while True: pass", Limits(cpu_seconds=0.5), "cpu_time", "0.5 s of CPU", 0),
    "exit": ("os._exit(0)", SMALL, None, "exit status 0", None),
    "abort": ("x = x + 0\nos.abort()", SMALL, None, "signal 6", 1),
    "killed": ("os.kill(os.getpid(), 9)", SMALL, "memory", "killed", None),
    "tensor": ("torch.ones(10**9)", SMALL, "memory", "200 MB", 0),
    "shared memory": (
        "import mmap\nkept = mmap.mmap(-1, 2**30)\nkept[:: 4096] = bytes(2**18)\ntime.sleep(60)",
        SMALL,
        "memory",
        "200 MB",
        None,
    ),
    "threads": (
        """
        import threading
        threading.stack_size(2**16)
        for _ in range(300):
            threading.Thread(target=time.sleep, args=(60,)).start()
        time.sleep(60)
        """,
        Limits(memory_mb=10**5),
        "memory",
        "threads",
        None,
    ),
    "file": ("open('big', 'wb').write(bytes(3 * 2**20))", SMALL, "file_size", "2 MB", ...),
    "files": (
        "for n in range(3): open(str(n), 'wb').write(bytes(2**20))",
        SMALL,
        "file_size",
        "2 MB",
        None,
    ),
    "unlisted files": (
        """
        import tempfile
        kept = [tempfile.TemporaryFile() for _ in range(3)]
        [file.write(bytes(2**20)) for file in kept]
        time.sleep(60)
        """,
        SMALL,
        "file_size",
        "2 MB",
        None,
    ),
    "prints": ("while True: print('x' * 999)", SMALL, "output", "printed more than 1 MB", None),
    "writes": ("os.write(2, bytes(2**20 + 1))", SMALL, "output", "printed more than 1 MB", None),
    "flood": (EVERY_PIPE.format("bytes(2**21)"), SMALL, "evidence", "1 MB", None),
    "closes the channel": ("os.closerange(3, 64)\ntime.sleep(60)", SMALL, "memory", "killed", None),
}


@pytest.fixture(scope="module")
def runner(shared_workers):
    with Runner(processes=4) as runner:
        yield runner


@pytest.fixture(scope="module")
def stopped(runner):
    return {name: runner.submit([job_with(row[0])], row[1]) for name, row in STOPS.items()}


@linux
@pytest.mark.parametrize("name", STOPS)
def test_a_stop_names_its_cause_and_is_never_our_error(stopped, name):
    _, _, limit, words, line = STOPS[name]
    [evidence] = stopped[name].result()
    assert evidence.error is None
    assert words in evidence.stop.message
    assert evidence.stop.limit == limit
    assert line in (..., evidence.stop.at and evidence.stop.at.line - FIRST_LINE)


@linux
@pytest.mark.parametrize("line", [b"\xff{\n", FORGED])
def test_a_line_that_is_not_the_kits_is_tampering(runner, line):
    [evidence] = runner.run([job_with(EVERY_PIPE.format(line))])
    assert (evidence.error, evidence.sections) == (None, {})
    assert "channel" in evidence.tampering.message


def test_sections_from_before_a_hang_count(runner):
    job = job_with("while True: pass", WHOLE_TASK, file="modèles finis.py")
    [evidence] = runner.run([job], QUICK)
    assert evidence.find(Derivation).calls[0].value == 15
    assert evidence.stop.at.file == "modèles finis.py"


def test_the_heartbeat_changes_before_each_call(runner):
    code = """
        seen = vars(torch).setdefault("heartbeats", [])
        seen.append(open(os.environ["HOME"] + "/../heartbeat", "rb").read())
        if len(seen) == 3:
            os._exit(len(set(seen)))
    """
    [evidence] = runner.run([job_with(code)])
    assert evidence.stop.message.endswith("exit status 3")


def test_printing_a_tensor_a_thousand_times_is_fine(runner):
    code = """
        if not hasattr(torch, "shown"):
            torch.shown = [print(x[0], "é" * 6000) for _ in range(1000)]
    """
    assert ran_well(*runner.run([job_with(code)]))


def test_every_job_starts_from_the_same_state(runner):
    spoil = job_with("torch.spoilt = True\nopen('note', 'w').close()")
    look = job_with(
        """
        seen = hasattr(torch, "spoilt"), os.listdir(), sys.stdin.read(), torch.get_num_threads()
        raise ValueError(*seen, torch.cuda.is_available(), sys.flags.hash_randomization)
        """
    )
    runner.run([spoil])
    first, second = runner.run([look, look])
    assert crash_in(first).message == "(False, [], '', 1, False, 0)"
    assert first == second


def test_results_come_in_order_and_a_problem_runs_nothing(runner):
    missing = Program(name="Tiny", problem=Problem(kind="missing", message="not there"))
    jobs = [job_with("raise KeyError"), Job(task=TASK, program=missing), job_with()]
    crashed, nothing, right = runner.run(jobs)
    assert (crash_in(crashed).error, nothing, ran_well(right)) == ("KeyError", Evidence(), True)


@linux
def test_a_task_that_someone_else_ends_is_tried_again(runner, tmp_path):
    note = tmp_path / "pid"
    code = f"""
        if not os.path.islink({str(note)!r}):
            os.symlink(str(os.getpid()), {str(note)!r})
            time.sleep(60)
    """
    future = runner.submit([job_with(code)])
    while not note.is_symlink() and not future.done():
        time.sleep(0.02)
    os.kill(int(note.readlink().name), signal.SIGTERM)
    assert ran_well(*future.result())


def test_a_fault_in_observing_is_never_an_error_of_the_grader(runner):
    broken = """
        unwatched = lambda name: object.__getattribute__(sys.modules[name], "__dict__")
        unwatched("assignment.kinds.model.evidence")["Build"].__init__ = None
        unwatched("assignment.kinds.observe")["_still_works"] = lambda: True
    """
    [evidence] = runner.run([job_with(broken)])
    assert (evidence.error, evidence.stop.limit) == (None, "analysis")
    assert "TypeError" in evidence.stop.message


@linux
def test_a_lost_worker_is_replaced_and_nothing_is_left(tmp_path, monkeypatch):
    monkeypatch.setattr("assignment.run.runner.ForkingLauncher", processes.ForkingLauncher)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    before = set(psutil.Process().children(recursive=True))
    note = tmp_path.parent / f"{tmp_path.name}-started"
    code = f"""
        if not os.path.exists({str(note)!r}):
            open({str(note)!r}, "w").close()
            time.sleep(60)
        if not os.listdir():
            import subprocess
            open({str(note)!r}, "w").write(str(subprocess.Popen(["sleep", "60"]).pid))
            for _ in range(1100):
                os.mkdir("d")
                os.chdir("d")
            os.mkdir("closed", 0)
    """
    with Runner(processes=1) as runner:
        [worker] = set(psutil.Process().children()) - before
        future = runner.submit([job_with(code)])
        while not note.exists() and not future.done():
            time.sleep(0.02)
        worker.send_signal(signal.SIGKILL)
        assert ran_well(*future.result())
    assert set(psutil.Process().children(recursive=True)) <= before
    assert is_gone(int(note.read_text()))
    assert list(tmp_path.iterdir()) == []


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_without_fork_the_evidence_and_the_limits_are_the_same(runner, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("KMP_DUPLICATE_LIB_OK", "TRUE")
    monkeypatch.setenv("A_TOKEN", "secret")
    monkeypatch.delenv("PYTORCH_ENABLE_MPS_FALLBACK", raising=False)
    launched, launch = [], processes.launch
    monkeypatch.setattr(processes, "launch", lambda *args: launched.append(args) or launch(*args))
    names = ["KMP_DUPLICATE_LIB_OK", "PYTORCH_ENABLE_MPS_FALLBACK", "A_TOKEN"]
    look = job_with(f"raise ValueError(*map(os.getenv, {names}))")
    right = job_with("print(x)", WHOLE_TASK)
    with Runner(fork=False) as spawning:
        jobs = [job_with("while True:\n    pass"), right, look]
        hung, after, seen = spawning.run(jobs, Limits(call_seconds=1))
    assert len(launched) == 2  # only the hang needs another process
    assert (hung.stop.limit, hung.stop.at.line) == ("call_time", FIRST_LINE)
    assert [after] == runner.run([right])
    assert crash_in(seen).message == "('TRUE', '1', None)"
    assert list(tmp_path.iterdir()) == []


def test_a_device_that_is_not_there_is_a_clear_error():
    with Runner("cuda:99", processes=1) as runner:
        for jobs in ([], [job_with()]):
            with pytest.raises(UserError, match="the device 'cuda:99' is not available"):
                runner.run(jobs)
