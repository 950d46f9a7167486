"""Markdown as HTML that runs nothing and fetches nothing."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from markupsafe import Markup, escape

PICTURES = ("image/png", "image/jpeg", "image/gif", "image/webp")
MATHS = re.compile(r"(?ms)(^```.*?^```|`[^`\n]*`)|(\$\$[^`$]+\$\$|\$[^\s`$][^`$\n]*\$)")
MOST_CHARACTERS = 50_000


@cache
def _renderer(links: bool) -> Any:
    """Return a Markdown renderer that escapes HTML, and makes links only if `links` is true."""
    from markdown_it import MarkdownIt

    parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")

    def render_image(_self: object, tokens: Any, at: int, _options: object, pictures: Any) -> str:
        """Return the HTML for an image that is attached to the cell, or words for any other."""
        name = str(tokens[at].attrs["src"]).removeprefix("attachment:")
        description = tokens[at].content
        image = picture(pictures.get(parser.normalizeLinkText(name), {}), description)
        return image or str(escape(f"[picture: {description} {name[:100]}]"))

    parser.add_render_rule("image", render_image)
    return parser.disable([] if links else ["link", "autolink", "reference"])


def markdown(
    text: str, pictures: Mapping[str, Any] | None = None, *, links: bool = False
) -> Markup:
    """Return Markdown as safe HTML, with its formulas and its own HTML shown as typed."""
    if len(text) > MOST_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    text = MATHS.sub(lambda match: match[1] or f"`{match[2]}`", text)
    return Markup(_renderer(links).render(text, dict(pictures or {})))


def picture(forms: Mapping[str, Any], words: str = "") -> Markup:
    """Return an `<img>` for the picture among a cell's data by MIME type, or else nothing."""
    for mime in PICTURES:
        if isinstance(forms.get(mime), str | list):
            data = re.sub(r"[^\w+/=]", "", "".join(map(str, forms[mime])))
            template = Markup('<img alt="{}" src="data:{};base64,{}">')
            return template.format(words or "a picture", mime, data)
    return Markup()
