"""A PDF as pictures of its pages, since a browser's own viewer would run the PDF's scripts.

PDFium draws them in another process, so that a PDF that crashes or hangs it harms nothing. On
Linux that process is confined.
"""

from __future__ import annotations

import io
import subprocess
import sys
from pathlib import Path
from typing import BinaryIO

from assignment.errors import UserError
from assignment.run.launching import PACKAGES

MOST_PAGES = 100
LONGER_SIDE = 1700  # pixels
SECONDS, MEMORY_MB = 20, 2048
FONTS = ("/usr/share/fonts", "/usr/share/X11/fonts", "/usr/local/share/fonts")  # as in PDFium
UNREADABLE = "This PDF cannot be shown. It may be damaged, or it may need a password."


def page_count(pdf: Path) -> int:
    return int(_ask(pdf))


def page_png(pdf: Path, number: int) -> bytes:
    return _ask(pdf, str(number))


def _ask(pdf: Path, *page: str) -> bytes:
    command = [sys.executable, "-m", __name__, str(pdf.resolve()), *page]
    try:
        # Python imports from its working folder, and the TA's may hold students' files.
        done = subprocess.run(
            command, cwd=PACKAGES, capture_output=True, check=True, timeout=SECONDS
        )
    except subprocess.SubprocessError as error:
        raise UserError(UNREADABLE) from error
    return done.stdout


def _answer(path: str, number: str | None = None) -> None:
    import pypdfium2

    def draw(page: pypdfium2.PdfPage, to: BinaryIO) -> None:
        picture = page.render(scale=LONGER_SIDE / max(page.get_size())).to_pil()
        picture.save(to, "png", compress_level=1)

    # Libraries import some parts at their first use, which a confined process cannot do.
    draw(pypdfium2.PdfDocument.new().new_page(LONGER_SIDE, 1), io.BytesIO())
    file = Path(path).open("rb")  # noqa: SIM115
    if sys.platform == "linux":
        from autograder.grade.sandbox.viewer import confine_viewer

        confine_viewer(map(Path, FONTS), MEMORY_MB)
    document = pypdfium2.PdfDocument(file)
    if number is None:
        print(len(document))
    else:
        draw(document[int(number) - 1], sys.stdout.buffer)


if __name__ == "__main__":
    _answer(*sys.argv[1:])
