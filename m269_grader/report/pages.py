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
def _environment(package: str) -> Environment:
    environment = Environment(
        loader=PackageLoader(package),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters |= {"number": number, "with_code": _with_code}
    return environment


def render(template: str, package: str = "m269_grader.report", /, **facts: object) -> str:
    """Return one of the package's templates, filled in. In HTML, every fact is escaped."""
    return _environment(package).get_template(template).render(facts)
