"""Filling in the templates."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape


def number(value: float | None) -> str:
    """Write marks with no needless digits, and missing marks as nothing."""
    return "" if value is None else f"{value + 0:.2f}".rstrip("0").rstrip(".")


def _with_code(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("m269_grader"),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters |= {"number": number, "with_code": _with_code}
    return environment


def render(template: str, /, **facts: object) -> str:
    """Return the filled-in template. In HTML, every fact is escaped."""
    return _environment().get_template(template).render(facts)
