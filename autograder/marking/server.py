"""Serve the app on this machine alone, until Ctrl-C."""

from __future__ import annotations

import logging
import secrets
import threading
import webbrowser
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from waitress.server import create_server

from assignment.errors import UserError
from autograder.gradebook.marking.store import MarkStore
from autograder.gradebook.policy.files import marks_in
from autograder.marking.app import create_app
from autograder.marking.view import View

LOOPBACK = "127.0.0.1"
NOT_FOR_NBGRADER = "Marks from this app never reach nbgrader, so give them in its formgrader."


def serve(folder: Path, port: int, view: View, open_browser: bool) -> None:
    store, token = MarkStore(folder), secrets.token_urlsafe(24)
    if store.graded.run.in_course:
        if not marks_in(folder):
            raise UserError(
                f"{folder} holds the results of an nbgrader course. {NOT_FOR_NBGRADER} To mark "
                "here and use `autograder export` in place of nbgrader's gradebook, grade the "
                "course's `submitted` folder into an --out of its own"
            )
        print(f"Warning: {NOT_FOR_NBGRADER}")
    view.selection.of(list(store.graded.people))  # refuses a section or TA that nobody has
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a PDF's pages wait their turn
    try:
        server: Any = create_server(create_app(store, token), host=LOOPBACK, port=port, threads=8)
    except OSError as error:
        raise UserError(f"port {port} cannot be used ({error}); leave out --port") from error
    query = urlencode(view.query)
    address = f"http://{LOOPBACK}:{server.effective_port}/{token}/{'?' if query else ''}{query}"
    print(f"Open {address}")
    print(f"Each mark is saved at once, in {folder / 'marks.csv'}. Ctrl-C stops.", flush=True)
    if open_browser:  # in a thread, because some browsers return only when they are closed
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
