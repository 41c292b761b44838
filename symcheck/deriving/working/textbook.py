"""A lemma's textbook proof, where the lemma is itself the claim. The kernel proves each line."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from inspect import signature
from itertools import takewhile

from symcheck.deriving.products import is_op
from symcheck.deriving.working import chains
from symcheck.deriving.working.inferences import Inference, inference
from symcheck.deriving.working.passages import Chain, Line, Passage, Words, say
from symcheck.deriving.working.polishing import neatened
from symcheck.deriving.working.setting import KERNEL_ALONE, TURNED, Setting
from symcheck.deriving.working.textbook_table import TABLE
from symcheck.kernel.lemmas import LEMMAS
from symcheck.kernel.lemmas.class_bounds import SMOOTH, member
from symcheck.prover import THOROUGH, where_defined
from symcheck.terms.build import ONE, OO, ShapeError, add, apply, mul, unfolded
from symcheck.terms.derivation import Hint
from symcheck.terms.nodes import App, Bind, Ref, Sym, Term
from symcheck.terms.templates import instantiated
from symcheck.terms.traverse import Lambda, children, substitute

PROOFS = [
    [line.partition(" ")[::2] for line in each.split("\n")] for each in TABLE.strip().split("\n\n")
]
"""Each as its lines, and each line as its first word and the rest."""
_RELATIONS = {"<=": "le", ">=": "ge", "==": "eq"}
_MEMBER = Sym("member\0", lengths=(OO,), is_random=True)
_MAX_LEMMAS = 3


def argument(here: Setting, claim: Term, node: Inference) -> list[Passage]:
    """`node` is the kernel's proof of the claim."""
    used = [each for each in node.below() if each.lemma]
    for each in used if len({each.lemma for each in used}) <= _MAX_LEMMAS else ():
        for (_, stated), *lines in (proof for proof in PROOFS if proof[0][0] == each.lemma):
            with suppress(KeyError, ShapeError):  # the lemma was taken in another of its forms
                result = stated.removeprefix("|-").strip()
                if (result or each is node) and (found := _told(here, claim, each, result, lines)):
                    return found
    return []


def _told(
    here: Setting, claim: Term, node: Inference, stated: str, lines: Sequence[tuple[str, str]]
) -> list[Passage]:
    letters, subject = _letters(here, node), node.args[0]
    members = (
        {_MEMBER: Lambda(subject.variables, subject.body)} if isinstance(subject, Bind) else {}
    )

    def term(template: str) -> Term:
        filled = substitute(instantiated(template, letters), members)
        return here.tidied(here.deriver.renamed(filled, here.goal))

    if stated and not _is_same(here, claim, term(stated)):
        return []
    for kind, text in lines:
        if kind == "let":
            name, _, body = text.partition(" = ")
            letters[name] = neatened(here, term(body))
        elif kind == "put":
            name, _, body = text.partition(" = ")
            taken = "".join(each.name for each in letters.values() if isinstance(each, Sym | Ref))
            letter = here.letter("".join(c for c in name + "uwqyK" if c not in taken), Sym(name))
            letters[name] = Ref((letter or Sym(name)).name, (), neatened(here, term(body)))
        elif kind == "suppose":
            here = here.knowing(term(text))
        elif kind == "have":
            fact = term(text)
            hints = [Hint("lemma", (fact,), "each_outcome")] * fact.is_random
            if not inference(here.known, fact, hints, [THOROUGH]):
                return []
            here = here.knowing(fact)
    passages = [*_passages(lines, term)]
    return passages * all(chains.holds(here, p) for p in passages if isinstance(p, Chain))


def _is_same(here: Setting, claim: Term, result: Term) -> bool:
    """Whether two relations differ at most by a term or a factor that is common to both sides."""
    match unfolded(claim), result:
        case App(op, (a, b)), App(other, (c, d)) if op in TURNED and other in (op, TURNED[op]):
            c, d = (c, d) if other == op else (d, c)
            alike = (apply("eq", add(a, d), add(b, c)), apply("eq", mul(a, d), mul(b, c)))
            plain = here.without_equations
            is_alike = any(plain.proves(where_defined(each), KERNEL_ALONE) for each in alike)
            return is_alike and here.knowing(result).proves(claim, KERNEL_ALONE)
    return False


def _letters(here: Setting, node: Inference) -> dict[str, Term]:
    named = zip(signature(LEMMAS[node.lemma].state).parameters, node.args, strict=False)
    own = {name: neatened(here, arg) for name, arg in named if isinstance(arg, Term)}
    spare: dict[str, Term | None] = {"s": here.letter("sur", Sym("s", "positive"))}
    spare["h"] = here.letter("htr", Sym("h"))
    if isinstance(first := node.args[0], Bind) and first.op == "maximum":
        spare |= {"member": _MEMBER, "low": first.args[0], "high": first.args[1]}
    if isinstance(first, Bind) and first.op == SMOOTH and is_op(first.body, "call"):
        f = member(first)
        spare |= {"f": children(first.body)[0], "L": f.constant}
        spare |= {f"g{name}": f.gradient(own[name]) for name in "xy"}
    if shapes := [arg.shape for arg in own.values() if arg.shape]:
        spare |= {"m": shapes[0][0], "n": shapes[0][1]}
        spare["z"] = here.letter("vzux", Sym("z", shape=(shapes[-1][1], ONE)))
    return {name: value for name, value in spare.items() if value} | own


def _passages(lines: Sequence[tuple[str, str]], term: Callable[[str], Term]) -> Iterator[Passage]:
    def words(text: str) -> Words:
        return tuple(term(p) if k % 2 else p for k, p in enumerate(text.split("$")) if p)

    for position, (kind, text) in enumerate(lines, 1):
        if kind == "say":
            yield say(*words(text))
        elif kind == "put" and isinstance(name := term(text.partition(" ")[0]), Ref):
            yield say("Put ", apply("eq", name, name.body), ".")
        elif kind == "from":
            links = takewhile(lambda line: line[0] in _RELATIONS, lines[position:])
            rows = ((_RELATIONS[sign], *rest.split(" | ")) for sign, rest in links)
            yield Chain(term(text), tuple(Line(op, term(new), words(why)) for op, new, why in rows))
