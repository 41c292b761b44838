"""Python identifiers for what an author named. Nothing else of a name reaches code unquoted."""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata

from symcheck.numeric.support import namespace
from symcheck.terms.text import plain_name

TEMPORARY = re.compile(r"t\d+")
_MARKS = {"'": "_prime", "*": "_star"}


def identifier(name: str) -> str:
    """An ASCII name that hides nothing which generated code uses."""
    spelled = "".join(map(_spelled, unicodedata.normalize("NFKC", plain_name(name))))
    spelled = re.sub(r"[_^]_star", "_star", spelled)
    word = re.sub(r"\W+", "_", spelled, flags=re.ASCII).strip("_")
    if not word or word[0].isdigit():
        word = "x" + word
    is_reserved = keyword.iskeyword(word) or word in namespace() or word in vars(builtins)
    return word + "_" if is_reserved or TEMPORARY.fullmatch(word) else word


def _spelled(character: str) -> str:
    match unicodedata.name(character, "").split():
        case ["GREEK", case, "LETTER", *_, letter]:
            letter = letter.replace("LAMDA", "LAMBDA")
            return letter.lower() if case == "SMALL" else letter.title()
    return _MARKS.get(character, character)


def unused(stem: str, taken: set[str]) -> str:
    """The stem, numbered if need be. It is added to `taken`."""
    name, count = stem, 1
    while name in taken:
        count += 1
        name = f"{stem.rstrip('_')}_{count}"
    taken.add(name)
    return name
