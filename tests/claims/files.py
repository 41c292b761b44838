"""Turns labelled claims into a derivation file, one theorem of one step each.

A claim is a table with `let` (each symbol's kind, such as "random real[n]" or "matrix(n, p)"),
`where` (abbreviations, in order), `given` (hypotheses), `claim`, and the label `holds`.
"""

HEADER = "from sympy import *\nfrom symcheck import *\n"


def declaration(name, kind):
    if kind.startswith("random "):
        return f"random({declaration(name, kind.removeprefix('random '))})"
    constructor, *sizes = kind.replace("[", "(").split("(", 1)
    return f"{constructor}({', '.join([repr(name), *(size[:-1] for size in sizes)])})"


def theorem(name, claim):
    kinds = sorted(claim["let"].items(), key=lambda item: item[1] != "size")
    lines = [f"{symbol} = {declaration(symbol, kind)}" for symbol, kind in kinds]
    lines += [f"{short} = let({short!r}, {text})" for short, text in claim.get("where", {}).items()]
    lines += [f"assume({text})" for text in claim.get("given", [])]
    lines.append(f"show({claim['claim']})")
    return "\n    ".join([f"@theorem\ndef {name}():", *lines])


def derivation_file(claims):
    return "\n\n".join([HEADER, *(theorem(f"claim_{k}", c) for k, c in enumerate(claims))]) + "\n"
