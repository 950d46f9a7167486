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
    from markdown_it import MarkdownIt

    def image(_renderer: object, tokens: Any, at: int, _options: object, pictures: Any) -> str:
        name = str(tokens[at].attrs["src"]).removeprefix("attachment:")
        found = picture(pictures.get(found_name(name), {}), tokens[at].content)
        return found or str(escape(f"[picture: {tokens[at].content} {name[:100]}]"))

    made = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table")
    found_name = made.normalizeLinkText
    made.add_render_rule("image", image)
    return made.disable([] if links else ["link", "autolink", "reference"])


def markdown(
    text: str, pictures: Mapping[str, Any] | None = None, *, links: bool = False
) -> Markup:
    """Return the HTML. Any in the text is shown as text, and so is a formula."""
    if len(text) > MOST_CHARACTERS:
        return Markup("<pre>{}</pre>").format(text)
    text = MATHS.sub(lambda match: match[1] or f"`{match[2]}`", text)
    return Markup(_renderer(links).render(text, dict(pictures or {})))


def picture(forms: Mapping[str, Any], words: str = "") -> Markup:
    """Return an attachment or an output as an image, or nothing if it isn't one."""
    for kind in (each for each in PICTURES if isinstance(forms.get(each), str | list)):
        data = re.sub(r"[^\w+/=]", "", "".join(map(str, forms[kind])))
        return Markup('<img alt="{}" src="data:{};base64,{}">').format(
            words or "a picture", kind, data
        )
    return Markup()
