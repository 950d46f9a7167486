"""Filling in the templates."""

import re
from functools import cache

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup, escape

from m269_grader.report.markdown import markdown, picture
from m269_util import keys_in_words


def number(value: float | None) -> str:
    """Return a mark as text with at most two decimals, or an empty string for no mark."""
    return "" if value is None else f"{value + 0:.2f}".rstrip("0").rstrip(".")


def _with_code(text: str) -> Markup:
    """Return text as HTML, with whatever is between backticks set as code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _to_type(keys: list[str]) -> Markup:
    """Return the HTML that lists what a student must type."""
    words = keys_in_words(keys, lambda k: f"<code>{escape(k)}</code>" if k else "an empty line")
    return Markup(words)


@cache
def _environment(package: str) -> Environment:
    """Return the Jinja environment that finds a package's templates, and then the report's."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=select_autoescape(["html"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters |= {"number": number, "with_code": _with_code, "to_type": _to_type}
    environment.filters |= {"markdown": markdown, "picture": picture}
    return environment


def render(template: str, package: str = "m269_grader.report", /, **facts: object) -> str:
    """Return one of the package's templates, filled in. In HTML, every fact is escaped."""
    return _environment(package).get_template(template).render(facts)


def template_texts() -> list[str]:
    """Return the text of each of the report's templates."""
    loader, environment = PackageLoader(__package__), _environment(__package__)
    return [loader.get_source(environment, name)[0] for name in loader.list_templates()]
