"""Comparing names, titles and ids that a system or a spreadsheet has respelt."""

import re
import unicodedata

GARBLED = re.compile(  # what other code pages and UTF-8 look like as Windows-1252
    "[?\ufffd\x80-\x9f¡-³µ¶¸-¿ƒˆ˜†-›€™]|[À-ÿ]{3}|[Â-ô][\xa0´·Œ-ž–-„]"
)


def plain(text: str) -> str:
    """Return a text without its letter case, spaces and punctuation.

    >>> plain("Maximum Grade"), plain("Zoë O'Neil")
    ('maximumgrade', 'zoëoneil')
    """
    return re.sub(r"[\W_]+", "", text.casefold())


def folded(name: str) -> str:
    """Return a name's letters and digits, without accents or case.

    >>> folded("Zoë O'Neil")
    'zoeoneil'
    """
    return plain(unicodedata.normalize("NFKD", name))


def name_words(name: str) -> set[str]:
    """Return a name's words, without accents or case."""
    return {folded(word) for word in re.split(r"[\s,_-]+", name)} - {""}


def normal_id(text: str) -> str:
    """Return an id in the form that is the same whatever a spreadsheet has done to it.

    >>> [normal_id(text) for text in ("007", "7.0", "1,007", "AB7")]
    ['7', '7', '1007', 'ab7']
    """
    digits = re.fullmatch(r"'?0*(\d+|\d{1,3}(?:[,.\s]\d{3})+)(?:[.,]0{1,2})?", text)
    return re.sub(r"\D", "", digits[1]) if digits else text.casefold()


def is_legible(name: str) -> bool:
    """Tell whether there is a name, and no wrong encoding has spoilt it."""
    return bool(name) and not GARBLED.search(name)
