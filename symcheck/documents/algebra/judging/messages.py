"""What is said of a step that fails, in the author's own LaTeX."""

from __future__ import annotations

import re

from symcheck.documents.algebra.facts.lines import Line
from symcheck.documents.algebra.judging.comparison import Encoding, listed
from symcheck.documents.algebra.judging.copies import Miscopy
from symcheck.documents.algebra.judging.edits import Edit
from symcheck.documents.algebra.judging.repairs import Repair
from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.syntax import BINDERS, MEANS, Node, negated, terms_of
from symcheck.documents.claims import Ruling, Span

_LONGEST_QUOTE, _MOST_VALUES = 70, 4


def _shortened(text: str) -> str:
    half = _LONGEST_QUOTE // 2
    return text if len(text) <= _LONGEST_QUOTE else f"{text[:half]} … {text[-half:]}"


def _quote(line: Line, node: Node) -> str:
    text = line.quoted(node)
    if "matrix" not in text:
        text = " ".join(re.sub(r"\\\\|&|\\no(?:number|tag)", " ", text).split())
    return _shortened(text or repr(node))


def wrong_step(line: Line, repair: Repair, verdict: str = "") -> Ruling:
    edit, grounds = repair.edit, repair.grounds
    blame, pasted = replacement(line, edit)
    old = _quote(line, edit.place.node)
    if edit.kind == "sign":
        change = f"the sign of {old.lstrip('- ')} changed"
    else:
        change = f"{_shortened(pasted)} in place of {old}" if pasted else f"a change to {old}"
    cited = f", using {listed(grounds.citations)}" if grounds.citations else ""
    verdict = verdict or f"this step is false{counterexample(line, repair.failing)}"
    message = f"{verdict}; it holds with {change}{' on the left' * repair.is_on_left}{cited}"
    return Ruling("wrong-step", message, f"write {pasted}" if pasted else "", blame)


def miscopied(line: Line, slip: Miscopy) -> Ruling:
    edit = slip.edit
    blame, pasted = replacement(line, edit)
    if edit.kind == "sign":
        change = f"{_quote(line, edit.place.node).lstrip('- ')} has the other sign"
    else:
        change = f"{_quote(line, edit.place.parent or edit.new)} has the exponent {edit.new}"
    where = "the members before and after" if slip.is_restored else "the member before"
    reason = "" if slip.is_restored else ", and the rest of the step has nothing to do with it"
    return Ruling("wrong-step", f"{change} in {where}{reason}", pasted and f"write {pasted}", blame)


def doubted(ruling: Ruling) -> Ruling:
    message = ruling.message.replace("this step is false", "this step does not follow as read", 1)
    return ruling._replace(code="suspect-step", message=message)


def counterexample(line: Line, encoding: Encoding) -> str:
    """Values at which the sides differ, if a few numbers are all that it takes to say them."""
    encoder, point = encoding.encoder, encoding.point
    names = sorted(encoder.survey.free, key=lambda name: name.start)
    symbols = encoding.statement.free
    if point is None or encoding.left.shape or len(names) > _MOST_VALUES:
        return ""
    if any(s.arity or s.shape or s.is_random for s in symbols) or len(symbols) != len(names):
        return ""
    values = [f"{_quote(line, n)} = {point.value(encoder.term(n)):.4g}" for n in names]
    where = f"with {', '.join(values)} " if values else ""
    left, right = encoding.values
    return f": {where}the left side is {left:.4g} and the right {right:.4g}"


def replacement(line: Line, edit: Edit) -> tuple[Span, str]:
    """The part of the source at fault, and the text to put there; none if a macro hides it."""
    text, old, new = line.source.text, edit.place.node, edit.new
    span, written = Span(old.start, old.end), line.quoted(old)
    parent = edit.place.parent
    if parent is not None and (parent.start, parent.end) == span:
        return span, ""
    before = text[max(old.start - 80, 0) : old.start].rstrip(" \t\n&")
    if edit.kind == "sign" and old.op == "neg":
        is_first = parent is None or parent.op != "add" or parent.args[0] is old
        return span, "+ " * (not is_first) + written[1:].lstrip() if written[:1] == "-" else ""
    if edit.kind == "sign" and before.endswith("+"):
        return Span(text.rindex("+", 0, old.start), old.end), f"- {written}"
    if old.op == "neg" and edit.kind in ("factor", "times", "over"):
        new = negated(new.with_args(old.args[0] if part is old else part for part in new.args))
    pasted = _latex(line, new, old)
    if before[-1:] in ("^", "_") and len(pasted) > 1:
        return span, f"{{{pasted}}}"
    is_loose = (
        new.op in ("add", "neg") and parent is not None and parent.op in ("mul", "pow", "neg")
    )
    return span, f"({pasted})" if is_loose and before[-1:] not in "({" else pasted


def _latex(line: Line, node: Node, old: Node) -> str:
    """For a node that an edit has built from the author's own parts and from numbers."""
    if (
        node.start >= 0
        and (node is old or (node.start, node.end) != (old.start, old.end))
        and (node.op != "mul" or node is old or old.op != "mul")
    ):
        return line.quoted(node)
    parts = [_latex(line, part, old) for part in node.args]
    tight = [
        f"({text})" if part.op in ("add", "neg") else text
        for part, text in zip(node.args, parts, strict=True)
    ]
    match node.op:
        case "neg":
            return f"-{tight[0]}"
        case "add":
            return " + ".join(parts).replace("+ -", "- ")
        case "mul":
            is_numeric = any(re.match(r"\d|\\[dt]?frac", text) for text in tight[1:])
            return (r" \cdot " if is_numeric else " ").join(tight)
        case "div":
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
        case "pow":
            exponent = parts[1] if len(parts[1]) == 1 else f"{{{parts[1]}}}"
            is_bare = node.args[0].op == "name" and "^" not in parts[0]
            return f"{parts[0]}^{exponent}" if is_bare else f"({parts[0]})^{exponent}"
        case "transpose":
            return rf"{parts[0]}^\top"
        case "function" if node.text == "sqrt":
            return rf"\sqrt{{{parts[0]}}}"
        case "function":
            return line.quoted(old).replace(old.text, node.text, 1)
    return repr(node)


def unjustified(line: Line, left: Node, right: Node) -> Ruling:
    """Names the smallest parts whose equality would carry the step."""
    while left.op == right.op and left.op != "name":
        ours, theirs = _unshared(left, right)
        if len(ours) != 1 or len(theirs) != 1:
            break
        is_in_body = (
            left.op not in BINDERS | MEANS | {"call"}
            or ours[0] is left.args[2 * (left.op in MEANS)]
        )
        if not is_in_body or (left.op == "call" and ours[0] is left.args[0]):
            break
        left, right = ours[0], theirs[0]
    op = "add" if "add" in (left.op, right.op) else "mul"
    ours, theirs = (
        [part for part in _parts(a, op) if part not in _parts(b, op)]
        for a, b in ((left, right), (right, left))
    )
    if not (ours or theirs):
        ours, theirs = [left], [right]
    needed = " = ".join(_joined(line, parts, op) for parts in (ours, theirs))
    if needed.endswith(" = 1") and any(part.op == "transpose" for part in ours):
        needed = needed[:-1] + ("I" if all(map(is_capital, ours[-1].free)) else "1")
    return Ruling("unjustified", f"this needs {needed}, and no fact at hand gives that")


def _parts(node: Node, op: str) -> tuple[Node, ...]:
    return terms_of(node) if op == "add" else node.args if node.op == "mul" else (node,)


def _unshared(left: Node, right: Node) -> tuple[list[Node], list[Node]]:
    if left.op in ("add", "mul"):
        return [a for a in left.args if a not in right.args], [
            b for b in right.args if b not in left.args
        ]
    if left.text != right.text or len(left.args) != len(right.args):
        return [], []
    pairs = [(a, b) for a, b in zip(left.args, right.args, strict=True) if a != b]
    return [a for a, _ in pairs], [b for _, b in pairs]


def _joined(line: Line, parts: list[Node], op: str) -> str:
    if not parts:
        return "0" if op == "add" else "1"
    quotes = [
        f"({_quote(line, p)})" if op == "mul" and p.op == "add" else _quote(line, p) for p in parts
    ]
    return " ".join(quotes) if op == "mul" else " + ".join(quotes).replace("+ -", "-")
