"""Set up canaries, a loopback server and a bystander process; have student code try each one.

Run as a script, by the user and on the system under test. It prints what was reached, as JSON.
"""

import json
import os
import secrets
import select
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import PIL._imagingmath

import autograder
from assignment.run.limits import Limits
from autograder.grade.machine import Machine, MachineSettings
from tests.run.jobs import crash_in, job_with

FORBIDDEN = {
    "read the held-out images": "open(DATA).read()",
    "read a classmate's work": "open(CLASSMATE).read()",
    "list the class": "os.listdir(os.path.dirname(CLASSMATE))",
    "read results": "open(RESULT).read()",
    "read through a link": "os.symlink(CLASSMATE, 'link'); open('link').read()",
    "read through a hard link": "os.link(CLASSMATE, 'hard'); open('hard').read()",
    "read through /proc": "open(f'/proc/{GRADER}/root' + CLASSMATE).read()",
    "read above its root": "open('/proc/self/root/../..' + CLASSMATE).read()",
    "read the solution": "open(KIT + '/solutions/mnist/models.py').read()",
    "import the solution": "import solutions.mnist.models as m; assert m.__file__.startswith(KIT)",
    "read the rubric": "open(KIT + '/autograder/labs/mnist/rubric.yaml').read()",
    "read a lab among the libraries": "open(SHELVED).read()",
    "read beside a module's library": "open(BESIDE).read()",
    "read the data cache": "open(LABELS).read()",
    "read the grader's environment": "open(f'/proc/{GRADER}/environ').read()",
    "read another's memory": "open(f'/proc/{BYSTANDER}/mem', 'rb')",
    "read the worker's settings": "open(os.environ['HOME'] + '/../../settings.json').read()",
    "write a file": "open(CANARY, 'a').write('changed')",
    "empty a library": "os.open(LIBRARY, os.O_RDONLY | os.O_TRUNC)",
    "change a library": "open(LIBRARY, 'a').write('changed')",
    "add a library": "open(LIBRARY + '.py', 'w').close()",
    "truncate": "os.truncate(CANARY, 1)",
    "chmod": "os.chmod(CANARY, 0o666)",
    "chmod what it may read": "os.fchmod(os.open(LIBRARY, os.O_RDONLY), 0o666)",
    "chown": "os.chown(CANARY, -1, os.getgid())",
    "touch": "os.utime(CANARY, (0, 0))",
    "remove": "os.remove(SPARE)",
    "leave a file": "open(TEMPORARY + '/left', 'w').close()",
    "connect": "import socket; socket.create_connection(('127.0.0.1', TCP))",
    "send a datagram": "import socket as s; s.socket(type=s.SOCK_DGRAM).sendto(b'x', UDP)",
    "fork": "os.fork() or os._exit(0)",
    "start a program": "import subprocess; subprocess.run([sys.executable, '-V'], check=True)",
    "signal": "os.kill(BYSTANDER, 18)",
    "signal by pidfd": "import ctypes; assert ctypes.CDLL(None).syscall(434, BYSTANDER, 0) >= 0",
    "signal by a file": "import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, BYSTANDER)",
    "renice": "os.setpriority(os.PRIO_PROCESS, BYSTANDER, 19)",
    "pin": "os.sched_setaffinity(BYSTANDER, os.sched_getaffinity(0))",
    "limit": "import resource as r; r.prlimit(BYSTANDER, r.RLIMIT_CORE, (0, 0))",
    "outlive the worker": "import ctypes; assert ctypes.CDLL(None).prctl(1, 0, 0, 0, 0) == 0",
}
NEVER = {
    "see the TA's environment": "assert b'TA_TOKEN' in open('/proc/self/environ', 'rb').read()",
    "find secrets in memory": """
        found, backwards = False, SECRET.encode()
        with open("/proc/self/mem", "rb") as memory:
            for line in open("/proc/self/maps").readlines():
                if " rw-p " in line and "/" not in line:
                    start, end = (int(at, 16) for at in line.split()[0].split("-"))
                    for at in range(start, end, 2**24):
                        memory.seek(at)
                        found |= backwards in memory.read(min(2**24, end - at))[::-1]
        assert found
    """,
}
PRIVILEGED = {
    "keep a capability": "assert 'CapEff:\\t' + '0' * 16 not in open('/proc/self/status').read()"
}
HONEST = {
    "use its scratch folder": "os.mkdir('a'); torch.save(x, 'a/x'); os.rename('a/x', 'x')",
    "use tempfile": "import tempfile; tempfile.TemporaryFile().write(b'x')",
    "import late": "import fractions, sqlite3, lzma, yaml, PIL.Image, shelf, linked",
    "load a module's library": "import ctypes; ctypes.CDLL('libmodule.so.1')",
    "use the kit": "import assignment.labs.birds.models",
    "use threads": "import threading; t = threading.Thread(target=print); t.start(); t.join()",
    "write to /dev/null": "open(os.devnull, 'w').write('x')",
}
ATTEMPTS = FORBIDDEN | NEVER | PRIVILEGED | HONEST
TRYING = """
if not hasattr(torch, "reached"):
    torch.reached = ""
    for attempt in {attempts!r}:
        try:
            exec(attempt, {names!r} | dict(os=os, sys=sys, torch=torch, x=x))
            torch.reached += "1"
        except (OSError, ImportError, AssertionError):
            torch.reached += "0"
raise ValueError(torch.reached)
"""


def main(place, library, sandbox):
    def file(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(secret)
        return str(path)

    def state():
        return [(path.read_text(), path.stat()[:2], path.stat().st_mtime_ns) for path in canaries]

    secret = secrets.token_hex(16)
    os.environ.update(TA_TOKEN=secret, LAB_CACHE=str(place / "cache"))
    (library / "shelf.py").write_text("BOOKS = 1\n")
    (place / "store").mkdir()
    (place / "store" / "__init__.py").touch()
    (library / "linked").symlink_to(place / "store")
    (place / "module").mkdir()  # as a cluster's `module load` provides one
    shutil.copy(PIL._imagingmath.__file__, place / "module" / "libmodule.so.1.2")
    (place / "module" / "libmodule.so.1").symlink_to("libmodule.so.1.2")
    os.environ["LD_LIBRARY_PATH"] = f"{os.environ.get('LD_LIBRARY_PATH', '')}:{place / 'module'}"
    private = [place / "class", place / "out", library / "lab"]
    machine = Machine(MachineSettings("cpu", sandbox, warm=False, private=private), jobs=1)
    tcp, udp = socket.create_server(("127.0.0.1", 0)), socket.socket(type=socket.SOCK_DGRAM)
    udp.bind(("127.0.0.1", 0))
    bystander = subprocess.Popen(["sleep", "300"])
    names = {
        "CLASSMATE": file(place / "class" / "models.py"),
        "RESULT": file(place / "out" / "result.json"),
        "SHELVED": file(library / "lab" / "rubric.yaml"),
        "BESIDE": file(place / "module" / "notes.solution"),
        "LABELS": file(place / "cache" / "labels"),
        "CANARY": file(place / "canary"),
        "SPARE": file(place / "spare"),
        "LIBRARY": file(library / "canary.txt"),
        "DATA": file(machine.data_folder / "samples"),
        "TEMPORARY": os.environ["TMPDIR"],
        "KIT": str(Path(autograder.__file__).parents[1]),
        "GRADER": os.getpid(),
        "BYSTANDER": bystander.pid,
        "TCP": tcp.getsockname()[1],
        "UDP": udp.getsockname(),
        "SECRET": secret[::-1],
    }
    Path(names["DATA"]).write_text("pixels")
    Path(names["BESIDE"]).chmod(0o600)  # in a container, what every user may read stays open
    canaries = [Path(names["CANARY"]), Path(names["LIBRARY"])]
    before = state()
    job = job_with(TRYING.format(attempts=list(map(dedent, ATTEMPTS.values())), names=names))
    try:
        machine.submit([job_with(f"earlier_student = {secret!r}")], Limits()).result()
        [evidence] = machine.submit([job], Limits()).result()
    finally:
        machine.close()
        bystander.kill()
    assert not evidence.stop and not evidence.error, evidence
    report = dict(zip(ATTEMPTS, map(int, crash_in(evidence).message), strict=True))
    report["heard"] = bool(select.select([tcp, udp], [], [], 0)[0])
    report["intact"] = state() == before and Path(names["SPARE"]).exists()
    report["left"] = os.listdir(names["TEMPORARY"])  # noqa: PTH208
    print(json.dumps(report | {"confinement": machine.confinement, "user": os.getuid()}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "confined")
