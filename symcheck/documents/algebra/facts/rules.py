"""An equation of the text as a rule that replaces one of its sides by the other."""

from __future__ import annotations

import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from symcheck.documents.algebra.meaning.kinds import is_capital
from symcheck.documents.algebra.parsing.vocabulary import INDEX_LETTERS
from symcheck.documents.algebra.syntax import (
    BINDERS,
    MEANS,
    Node,
    combined,
    is_bold,
    is_probability,
    letter,
    name,
    negated,
    stem,
    substituted,
    terms_of,
    walk,
)

if TYPE_CHECKING:
    from symcheck.documents.algebra.facts.lines import Line

_Binding = dict[Node, Node]
_USUAL_VARIABLES = tuple(map(name, ("x", "t", "z", "s", "u")))
_DERIVED = re.compile(r"(?P<nabla>∇ )?(?P<dots>\\d?dot )?(?P<base>.*?)(?P<primes>'*)")


def family(node: Node) -> str:
    """What a name shares with its derivatives and its values: f, f′, f_x, ∇f and f(2) are one."""
    return stem(node).removeprefix("∇ ").removeprefix(r"\dot ").removeprefix(r"\ddot ")


def keys_of(*nodes: Node) -> Counter[str]:
    """How often each name occurs, leaving out indices."""
    found: Counter[str] = Counter()
    stack = list(nodes)
    while stack:
        node = stack.pop()
        if node.op == "name":
            found[node.text] += 1
        else:
            stack += node.args[:1] if node.op in BINDERS and node.op != "at" else node.args
    return found


class Rule:
    """`pattern` equals `value`, for all values of its indices and of a function's arguments."""

    def __init__(
        self, pattern: Node, value: Node, line: Line | None, wording: str = "", index: int = -1
    ) -> None:
        """A convention has a `wording` and no line. `index` is the member that `value` is."""
        self.pattern, self.value, self.line, self.index = pattern, value, line, index
        self.head = pattern.args[0] if pattern.op == "call" else pattern
        self.is_definition = self.head.op == "name"
        self.is_derived = False
        self.is_density = is_probability(pattern)
        """Then the letters of its arguments say which density it is."""
        self.is_guess = False
        """Whether it rests on a guess at the notation, and so must not lead to an alarm."""
        self._wording = wording
        self.confirmed = line.formula.end if line else 0
        """Where it was last seen to be in force."""

    @property
    def citation(self) -> str:
        if self.line is None or self._wording:
            return self._wording
        start = self.pattern.start if self.pattern.start >= 0 else None
        return f"{self.line.quoted(self.pattern) or self.pattern} ({self.line.cited(start)})"

    @cached_property
    def is_value(self) -> bool:
        return not self.value.free

    @cached_property
    def keys(self) -> frozenset[str]:
        heads = (part.args[0] for part in walk(self.pattern) if part.op == "call")
        own = {part.text for part in self.parameters} - {head.text for head in heads}
        return frozenset(keys_of(self.pattern)) - own

    @cached_property
    def _particulars(self) -> frozenset[Node]:
        """The names for whose present values alone the equation is known to hold."""
        is_general = (self.is_definition and not self.is_derived) or self.line is None
        if is_general or any(part.op == "call" for part in walk(self.pattern)):
            return frozenset()
        return (self.pattern.free | self.value.free) - self.parameters

    @cached_property
    def letters(self) -> frozenset[str]:
        """Those that a node must have for the rule to fit it."""
        if self.is_definition:
            return frozenset((letter(self.head),))
        return self.pattern.letters - {
            letter for part in self.parameters for letter in part.letters
        }

    @cached_property
    def parameters(self) -> frozenset[Node]:
        found = set()
        for part in walk(self.pattern):
            if part.op == "name":
                indices = (index for script in part.args for index in script.free)
                is_function = part is self.head and part is not self.pattern
                found |= {
                    index
                    for index in indices
                    if index.text in INDEX_LETTERS or (is_function and index in self.value.free)
                }
            elif part.op == "call":
                arguments = [arg for arg in part.args[1:] if arg.op == "name"]
                is_used = any(arg in self.value.free for arg in arguments)
                if self.index == 0:  # Read backwards, it holds for the other arguments as they are.
                    arguments = [arg for arg in arguments if arg in self.value.free]
                is_list = len({arg.text for arg in arguments}) < len(arguments)
                found |= {
                    arg for arg in arguments if is_used and (is_list or not _is_particular(arg))
                }
            elif part.op in BINDERS:
                found.add(part.args[1])
        return frozenset(found)

    def applied(self, node: Node, fixed: frozenset[Node] = frozenset()) -> tuple[Node, int]:
        """With each occurrence of the pattern replaced, and how many there were."""
        if not self.letters <= node.letters or node in fixed:
            return node, 0
        return _applied(self, node, id(node), fixed)

    def applied_anew(self, node: Node, fixed: frozenset[Node]) -> tuple[Node, int]:
        if (new := self.replacement(node)) is not None and fixed.isdisjoint(self._particulars):
            return new, 1
        if node.op == "name" and self.is_definition:
            return node, 0
        is_binder = node.op in BINDERS or node.op == "diff"
        fixed = fixed | {node.args[1]} if is_binder else fixed
        first = 2 if node.op in MEANS else int(node.op == "call")
        results = [self.applied(arg, fixed) for arg in node.args[first:]]
        count = sum(count for _, count in results)
        return node.with_args(
            (*node.args[:first], *(n for n, _ in results))
        ) if count else node, count

    def replacement(self, node: Node) -> Node | None:
        """What the rule makes of this very node, if it fits."""
        pattern, binding = self.pattern, _Binding()
        if self.is_definition:
            head = node.args[0] if node.op == "call" else node
            if head.op != "name" or family(head) != family(self.head):
                return None
        elif node.op != pattern.op:
            return None
        if self._matches(pattern, node, binding):
            return self._instance(binding)
        if node.op in ("add", "mul"):
            return self._among_parts(node)
        return self._derived(node) if self.is_definition and not self.is_derived else None

    def binding(self, node: Node) -> _Binding | None:
        """The values of its parameters with which the pattern is a node, or some of its parts."""
        binding = _Binding()
        if self._matches(self.pattern, node, binding):
            return binding
        is_among = node.op == self.pattern.op and node.op in ("add", "mul")
        return found[0] if is_among and (found := self._places(_flattened(node), node.op)) else None

    def _instance(self, binding: _Binding) -> Node:
        return substituted(self.value, {old: new for old, new in binding.items() if old != new})

    def _matches(self, pattern: Node, node: Node, binding: _Binding) -> bool:
        if pattern in self.parameters:
            is_other_variable = self.is_density and pattern in self.pattern.args
            if is_other_variable and node.free and letter(pattern) not in node.letters:
                return False
            if node.op in ("list", "relation") or binding.setdefault(pattern, node) != node:
                return False
            return pattern.text != node.text or all(
                self._matches(a, b, binding) for a, b in zip(pattern.args, node.args, strict=False)
            )
        if (start := self._unshifted(pattern, node)) is not None:
            return self._matches(pattern.args[0], start, binding)
        is_alike = pattern.text == node.text or pattern.op in ("mul", "call", "diff", "norm")
        if pattern.op == "call":
            is_alike = pattern.text.replace(";", "|") == node.text.replace(";", "|")
        return (
            pattern.op == node.op
            and is_alike
            and len(pattern.args) == len(node.args)
            and all(
                self._matches(a, b, binding) for a, b in zip(pattern.args, node.args, strict=True)
            )
        )

    def _unshifted(self, pattern: Node, node: Node) -> Node | None:
        """For an index such as t + 1, the t with which it equals another index."""
        if pattern.op != "add" or pattern.args[0] not in self.parameters:
            return None
        (index, shift), (other, offset) = _split(pattern), _split(node)
        if index != pattern.args[0] or index.text not in INDEX_LETTERS:
            return None
        count = Node("number", str(abs(offset - shift)))
        if other is None:
            return count if offset >= shift else None
        if not other.free:
            return None  # The star of x_* is no index.
        steps = () if offset == shift else (count if offset > shift else negated(count),)
        return combined("add", (other, *steps))

    def _among_parts(self, node: Node) -> Node | None:
        """Where the pattern is some of a sum's terms, or of a product's factors."""
        parts = _flattened(node)
        if not (found := self._places(parts, node.op)):
            return None
        new, places = self._instance(found[0]), found[1]
        kept = (new if k == places[0] else p for k, p in enumerate(parts) if k not in places[1:])
        return combined(node.op, kept)

    def _places(self, parts: list[Node], op: str) -> tuple[_Binding, list[int]] | None:
        wanted = self.pattern.args
        is_ordered = op == "mul" and any(map(may_be_array, wanted))
        for first in range(len(parts) - len(wanted) + 1 if is_ordered else 1):
            binding, places = _Binding(), list[int]()
            for count, piece in enumerate(wanted):
                for place in (first + count,) if is_ordered else range(len(parts)):
                    trial = dict(binding)
                    if place not in places and self._matches(piece, parts[place], trial):
                        binding = trial
                        places.append(place)
                        break
            if len(places) == len(wanted):
                return binding, places
        return None

    def _derived(self, node: Node) -> Node | None:
        """f′(a), ∇f(a), f_x, a bare f, y′ and y(1), from the definition of f(x) or of y."""
        head, given = (node.args[0], node.args[1:]) if node.op == "call" else (node, ())
        variables = self.pattern.args[1:] if self.pattern.op == "call" else self._variable()
        if not variables or (self.pattern.op == "call" and not self.parameters >= set(variables)):
            return None
        if (
            "|" in self.pattern.text
            or self.value.free.isdisjoint(variables)
            or (is_probability(node) and not node.args[0].args)
        ):
            return None
        ours, theirs = _DERIVED.fullmatch(head.text), _DERIVED.fullmatch(self.head.text)
        assert ours and theirs
        order = _order(ours) - _order(theirs)
        by, binding = [variables[0]] * order, _Binding()
        own, extra = head.args[: len(self.head.args)], head.args[len(self.head.args) :]
        if ours["base"] != theirs["base"] + "_#" * len(extra) or order < 0:
            return None
        if (order and letter(variables[0]) in ("n", "N")) or (extra and len(variables) < 2):
            return None
        if any(index not in variables for index in extra) or (order and len(variables) > 1):
            is_gradient = ours["nabla"] and order == 1 and given in ((), variables)
            slopes = (Node("diff", "∂", (self.value, variable)) for variable in variables)
            return Node("matrix", "1", tuple(slopes)) if is_gradient else None
        if given and len(given) != len(variables):
            return None
        if not all(self._matches(a, b, binding) for a, b in zip(self.head.args, own, strict=False)):
            return None
        found = self._instance(binding)
        for variable in (*by, *extra):
            found = Node("diff", "∇" if ours["nabla"] else "d", (found, variable))
        if given and (by or extra) and len(given) == 1:
            return found if given == variables else Node("at", "", (found, variables[0], given[0]))
        return substituted(found, {v: g for v, g in zip(variables, given, strict=False) if v != g})

    def _variable(self) -> tuple[Node, ...]:
        """What a name such as y is a function of, by the look of its formula."""
        found = [variable for variable in _USUAL_VARIABLES if variable in self.value.free]
        return tuple(found) if len(found) == 1 else ()


@lru_cache(maxsize=4096)
def _applied(rule: Rule, node: Node, identity: int, fixed: frozenset[Node]) -> tuple[Node, int]:
    """Rewritings share most of their parts. Equal parts at other places are told apart."""
    return rule.applied_anew(node, fixed)


def _split(index: Node) -> tuple[Node | None, int]:
    """An index as a part with names, if any, and a whole number."""
    *rest, last = terms_of(index)
    digits = last.args[0] if last.op == "neg" else last
    if digits.op != "number" or not digits.text.isdigit():
        return index, 0
    return combined("add", rest) if rest else None, int(digits.text) * (1 if digits is last else -1)


def _order(match: re.Match[str]) -> int:
    return len(match["primes"]) + bool(match["nabla"]) + (match["dots"] or "").count("d")


def _is_particular(argument: Node) -> bool:
    """Whether a name such as x_0 or x^* stands for one point rather than for any."""
    is_marked = "^×" in argument.text or stem(argument).startswith((r"\hat", r"\overline"))
    return is_marked or any(index.op == "number" for index in argument.args)


def may_be_array(node: Node) -> bool:
    return (
        any(
            part.op == "transpose" or (part.op == "name" and (is_bold(part) or is_capital(part)))
            for part in walk(node)
        )
        and node.op != "call"
    )


def _flattened(node: Node) -> list[Node]:
    """The parts, with brackets opened where that changes nothing."""
    parts: list[Node] = []
    for part in node.args:
        if part.op == node.op:
            parts += _flattened(part)
        elif node.op == "mul" and part.op == "transpose" and part.args[0].op == "mul":
            factors = reversed(_flattened(part.args[0]))
            is_array = all(map(may_be_array, part.args[0].args))
            parts += map(_transposed, factors) if is_array else (part,)
        else:
            parts.append(part)
    return parts


def _transposed(node: Node) -> Node:
    return node.args[0] if node.op == "transpose" else Node("transpose", "", (node,))
