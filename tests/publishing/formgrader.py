"""nbgrader's formgrader on a loopback port, open in headless Chromium."""

import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from tests.review.browser import chromium


class Site:
    def __init__(self, browser, port, token):
        self.address = f"http://127.0.0.1:{port}/formgrader/"
        self.page = browser.new_page(extra_http_headers={"Authorization": f"token {token}"})
        # The pages ask other hosts for MathJax and the like.
        self.page.route(lambda url: not url.startswith(self.address), lambda route: route.abort())

    def open(self, path):
        self.page.goto(self.address + path)
        return self.page

    def post(self, path):
        return self.page.request.post(self.address + path, timeout=0).json()


@contextmanager
def formgrader(course):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    token = secrets.token_hex()
    options = [f"--port={port}", "--ip=127.0.0.1", "--ServerApp.port_retries=0", "--allow-root"]
    start = [sys.executable, "-m", "jupyter_server", *options, f"--IdentityProvider.token={token}"]
    with chromium() as browser, subprocess.Popen(start, cwd=course) as server:
        try:
            while not _listens(port):
                assert server.poll() is None, "the server did not start"
                time.sleep(0.2)
            yield Site(browser, port, token)
        finally:
            server.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
