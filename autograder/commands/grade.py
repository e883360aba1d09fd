"""`autograder grade`."""

import gc
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer


def command(
    submissions: Annotated[
        Path, typer.Argument(help="An LMS download, a folder of submissions or an nbgrader course.")
    ],
    lab: Annotated[str | None, typer.Option(help="A lab's name, or your own lab's folder.")] = None,
    out: Annotated[Path | None, typer.Option(help="The folder for the results.")] = None,
    jobs: Annotated[
        int | None,
        typer.Option(min=1, help="Tasks at a time. Default: what cores and memory allow."),
    ] = None,
    device: Annotated[str, typer.Option(help="cpu, cuda or mps.")] = "cpu",
    student: Annotated[
        list[str] | None, typer.Option(help="Run only this student's code again. Repeatable.")
    ] = None,
    data: Annotated[str | None, typer.Option(help="The data folder for accuracy tasks.")] = None,
    scheduler: Annotated[
        str | None, typer.Option(help="Run the tasks on the Dask cluster at this address.")
    ] = None,
    no_sandbox: Annotated[
        bool, typer.Option("--no-sandbox", help="Run student code with your own permissions.")
    ] = False,
    drop_others: Annotated[
        bool,
        typer.Option("--drop-others", help="Take those not in this download out of the class."),
    ] = False,
) -> None:
    """Grade a class. Run it again to resume, to grade what has changed, or to add latecomers."""
    gc.disable()  # imports make no garbage, and looking for it is a tenth of a rerun
    from assignment.errors import UserError
    from autograder.grade.grade_class import GradeOptions, grade_class
    from autograder.publishing.course.pinned import holds_lab

    gc.freeze()
    gc.set_threshold(10_000)  # most of what grading makes is freed with no collection
    gc.enable()
    sys.setswitchinterval(0.0005)  # or a child waits up to 5 ms for the thread that serves it
    chosen = tuple(student or ())
    options = GradeOptions(
        jobs, device, not no_sandbox, chosen, data, scheduler, drop_others=drop_others
    )
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if holds_lab(submissions, lab):
            # jsonschema can do without this grammar, which is half of nbgrader's import time.
            sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
            from autograder.publishing.course.grade import grade_course

            summaries = grade_course(submissions, lab, out, options)
        elif lab is None or out is None:
            raise UserError("give --lab and --out, as in `--lab mnist --out results`")
        else:
            summaries = [grade_class(submissions, lab, out, options)]
    except KeyboardInterrupt:
        print("Stopped. The same command will carry on from here.", file=sys.stderr)
        raise typer.Exit(130) from None
    for summary in summaries:
        typer.echo(summary.text().encode(sys.stdout.encoding, "backslashreplace"))
    raise typer.Exit(int(any(summary.errors or summary.held for summary in summaries)))
