"""Self-contained HTML pages, in which users' text stays text."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from arcwise.evaluation import tables
from arcwise.system.escapes import visible


def fill(package: str, template: str, title: str, **values: Any) -> str:
    """The template gives the page's body."""
    environment = Environment(
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.filters |= {"percentage": tables.percentage, "p_value": tables.p_value}
    body, page = (
        environment.from_string((files(folder) / name).read_text("utf-8"))
        for folder, name in ((package, template), (__package__, "page.html.txt"))
    )
    return page.render(title=title, body=body.render(values))
