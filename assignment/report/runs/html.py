"""Fill this package's templates, for a page of its own or for a notebook's cell."""

from __future__ import annotations

import base64


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def page_html(template: str, **values: object) -> str:
    from assignment.report.pages.environment import render

    return render(__package__, template, data_uri=data_uri, **values)


def notebook_html(template: str, **values: object) -> str:
    from markupsafe import Markup

    from assignment.report.pages.result import fragment

    return fragment(Markup(page_html(template, **values)))
