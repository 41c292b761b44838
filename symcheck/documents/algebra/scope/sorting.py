"""From sketches to terms: each name becomes a symbol of the right sort."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from symcheck.documents.algebra.reading.sketch import (
    INDEX_LETTERS,
    MOMENTS,
    Use,
    is_op,
    letter_of,
    uses,
)
from symcheck.documents.algebra.scope.declarations import UNKNOWN, Traits
from symcheck.documents.algebra.scope.shapes import (
    Shapes,
    has_matrices,
    is_identity,
    key_of,
)
from symcheck.documents.algebra.scope.slopes import derivative, primed
from symcheck.documents.claims import Skip
from symcheck.terms import build
from symcheck.terms.build import ONE, OO, TWO, ZERO, ShapeError, apply, bind
from symcheck.terms.nodes import App, Bind, Domain, Num, Ref, Sym, Term, TooDeep
from symcheck.terms.traverse import children, substitute, walk

Env = Mapping[str, Term]

_COUNTS = frozenset("nmkN")
_RANDOM = frozenset((*"UVWXYZ", r"\epsilon", r"\varepsilon", r"\xi"))
_CONSTANT = frozenset((*"abcdijkmnpqst", "N"))
_RANGES = ("sum", "product", "diag", "column")


class Sorting:
    """One choice of sorts for the names of some statements.

    If `is_tame`, unknown numbers are positive and the usual counts are whole, as an author who
    says nothing most often means them to be.
    """

    def __init__(
        self,
        statements: Sequence[Term],
        traits: Mapping[str, Traits],
        speaks_of_matrices: Callable[[], bool],
        *,
        is_tame: bool = False,
        has_dots: bool = False,
    ) -> None:
        self._traits, self._is_tame, self._has_dots = traits, is_tame, has_dots
        is_linear = has_matrices(statements, traits, speaks_of_matrices)
        self._shapes = Shapes(statements, traits, has_dots) if is_linear else None
        self._domains: dict[str, Domain] = {}
        self._ranges: defaultdict[str, set[Term | None]] = defaultdict(set)
        """For each stem with a varying subscript, the upper bounds of the sums from 1 over it."""
        self._variables: defaultdict[str, dict[Term, None]] = defaultdict(dict)
        """For each name that is differentiated, what it is a function of."""
        self._whole: dict[str, Use] = {}
        self._inside: list[list[Use]] = []
        self._outside: set[str] = set()
        self._labels: set[str] = set()
        self.needs: list[Term] = []
        """What must be proved too: that a two-sided limit is the same from the left."""
        self.symbols: dict[str, Sym] = {}
        for statement in statements:
            self._survey(statement, {}, None)
        self._random = self._random_names() if self._inside else set()

    def _survey(self, term: Term, bound: Mapping[str, Bind], moment: list[Use] | None) -> None:
        if isinstance(term, Use):
            self._note(term, bound, moment)
        elif isinstance(term, Bind):
            if term.op in _RANGES:
                self._count(term.args[0], "integer")
                self._count(term.args[1], "size")
            elif term.op == "diff":
                inner = term.body
                while isinstance(inner, Bind) and inner.op == "diff":
                    inner = inner.body
                label = term.variables[0].name
                if isinstance(inner, Use) and not inner.arguments and inner.label != label:
                    self._variables[inner.label][Use(label)] = None
            self._survey(term.body, {**bound, term.variables[0].name: term}, moment)
            for arg in term.args:
                self._survey(arg, bound, moment)
            return
        elif isinstance(term, App):
            if term.op in MOMENTS and moment is None:
                self._inside.append(moment := [])
            elif term.op in ("factorial", "binomial", "ones", "zeros"):
                self._count(term, "size" if term.op in ("ones", "zeros") else "integer")
            elif term.op == "pow" and is_op(term.args[0], "neg"):
                self._count(term.args[1], "integer")
        for part in term.arguments if isinstance(term, Use) else children(term):
            self._survey(part, bound, moment)

    def _note(self, use: Use, bound: Mapping[str, Bind], moment: list[Use] | None) -> None:
        self._labels.add(use.label)
        if self._shapes and (size := self._shapes.of(use)):
            self._domains.update(dict.fromkeys(size, "size"))
            self._whole[use.label] = use
        elif use.primes or (use.arguments and use.label in self._variables):
            variables = self._variables[use.label]
            if len(use.arguments) == 1 and isinstance(use.arguments[0], Use):
                variables[use.arguments[0]] = None
        if use.label in bound and not use.below:
            return
        for index in use.below:
            binders = [bound[name.label] for name in uses(index) if name.label in bound]
            if binders:
                is_plain = isinstance(index, Use) and binders[0].op in _RANGES
                is_plain = is_plain and binders[0].args[0] == ONE
                self._ranges[use.stem].add(binders[0].args[1] if is_plain else None)
        if not use.arguments:
            moment.append(use) if moment is not None else self._outside.add(use.label)

    def _count(self, term: Term, domain: Domain) -> None:
        for use in uses(term):
            if use.is_plain and self._domains.get(use.label) != "size":
                self._domains[use.label] = domain

    def _random_names(self) -> set[str]:
        """Whatever may be random is, unless custom or its place outside a mean says otherwise."""
        found: set[str] = set()
        for group in self._inside:
            free = [use for use in group if "constant" not in self._properties(use)]
            found.update(key_of(use) for use in free if self._may_be_random(use))
        for group in self._inside:
            if not any(key_of(use) in found for use in group):
                free = [use for use in group if "constant" not in self._properties(use)]
                found.update(key_of(use) for use in free if letter_of(use.stem) not in "abc")
        return found

    def _may_be_random(self, use: Use) -> bool:
        letter, is_plain = letter_of(use.stem), letter_of(use.stem) == use.stem
        if "random" in self._properties(use):
            return True
        if use.label in self._outside:
            return letter in _RANDOM and use.label not in self._whole
        is_parameter = letter in _CONSTANT or (letter[:1] == "\\" and letter not in _RANDOM)
        return not (is_plain and is_parameter) and not (self._shapes and is_identity(use))

    def _properties(self, use: Use) -> frozenset[str]:
        return self._traits.get(key_of(use), UNKNOWN).properties

    def term(self, sketch: Term, env: Env | None = None) -> Term:
        try:
            return self._term(sketch, env or {})
        except ShapeError as error:
            raise Skip("unread", str(error)) from None
        except TooDeep as error:
            raise Skip("limit", str(error)) from None

    def hypothesis(self, sketch: Term) -> Term:
        """One about x_i, where the x_i are summed over i, is about them all."""
        indices = {
            index.label: bound
            for use in uses(sketch)
            for index in use.below
            for bound in self._ranges.get(use.stem, ())
            if isinstance(index, Use) and index.label in INDEX_LETTERS and bound is not None
        }
        variables = {label: Sym(label, "integer") for label in indices}
        statement = self.term(sketch, variables)
        for label, bound in indices.items():
            statement = bind("forall", variables[label], statement, ONE, self.term(bound))
        return statement

    def _term(self, term: Term, env: Env) -> Term:
        if isinstance(term, Use):
            return self._use(term, env)
        if isinstance(term, App):
            return self._application(term.op, [self._term(arg, env) for arg in term.args])
        if isinstance(term, Bind):
            return self._binder(term, env)
        if isinstance(term, Ref):
            return Ref(term.name, (), self._term(term.body, env))
        if isinstance(term, Sym):
            return env[term.name]
        shape = self._shape(term)
        return apply("zeros", *shape) if shape else term

    def _shape(self, term: Term) -> tuple[Term, ...]:
        sizes = self._shapes.of(term) if self._shapes else ()
        return tuple(
            Num(int(size)) if size.isdecimal() else Sym(size.replace("?", "dim"), "size")
            for size in sizes
        )

    def _application(self, op: str, args: list[Term]) -> Term:
        first = args[0] if args else ZERO
        is_array = first.shape not in ((), (ONE, ONE))
        match op:
            case "matrix":
                return apply("grid", *args)
            case "bars":
                return apply("det" if is_array else "abs", first)
            case "norm" | "frobenius":
                return apply("sqrt", apply("norm2", first))
            case "primed" | "transpose":
                return build.transpose(first) if first.shape else first
            case "var" if is_array:
                return apply("cov", first)
            case "pow" if isinstance(args[1], App) and args[1].op == "neg" and is_array:
                inverse, exponent = apply("inv", first), args[1].args[0]
                return inverse if exponent == ONE else build.power(inverse, exponent)
            case "pow" if isinstance(first, App) and first.op == "sqrt" and args[1] == TWO:
                if is_op(first.args[0], "norm2", "var"):
                    return first.args[0]
            case "mul" if self._has_dots:
                arrays = [arg for arg in args if arg.shape]
                if (
                    len(arrays) == 2
                    and all(map(_is_vector, arrays))
                    and arrays[0].shape == arrays[1].shape
                ):
                    return build.mul(*(arg for arg in args if not arg.shape), apply("dot", *arrays))
            case "approx":
                op = "eq"
        return apply(op, *args)

    def _domain(self, use: Use) -> Domain:
        properties = self._properties(use)
        is_count = self._is_tame and use.label in _COUNTS
        domain = self._domains.get(use.label, "real")
        if domain == "integer" or "integer" in properties or is_count:
            return "size" if is_count or "positive" in properties or domain == "size" else "integer"
        if domain == "size":
            return domain
        if "positive" in properties or (self._is_tame and "negative" not in properties):
            return "positive"
        return "nonnegative" if "nonnegative" in properties else "real"

    def _use(self, use: Use, env: Env) -> Term:
        if use.label in env and use.is_plain:
            return env[use.label]
        shape = self._shape(use)
        if shape and is_identity(use):
            return apply("identity", shape[0])
        if shape and use.primes and not use.arguments:
            if use.primes > 1 or r"\vec" in use.stem or {"t"} & self._labels:
                raise Skip("unread", "a prime may transpose or differentiate")
            return build.transpose(self._symbol(use, shape[::-1], env))
        arguments = use.arguments or self._implied_arguments(use)
        if not arguments:
            return self._symbol(use, shape, env)
        name, indices = use.label, tuple[Term, ...]()
        if use.stem in self._ranges and use.below:
            name, indices = use.stem, use.below
        values = [self._term(argument, env) for argument in (*indices, *arguments)]
        is_chance = "#" in use.stem or name in ("p", "P") or self._is_tame
        domain: Domain = "positive" if is_chance and self._is_tame and not shape else "real"
        function = Sym(name, domain, shape, arity=len(values))
        if use.primes and len(arguments) > 1:
            raise Skip("unread", "a prime does not say which argument varies")
        for _ in range(use.primes):
            function = primed(function, len(values) - 1)
        return apply("call", function, *values)

    def _implied_arguments(self, use: Use) -> tuple[Term, ...]:
        """The x of y(x), where y is differentiated."""
        if use.label not in self._variables:
            return ()
        given = tuple(self._variables[use.label])
        if given:
            return given
        others = (tuple(variables) for variables in self._variables.values() if variables)
        is_time = use.stem == "x" or "x" in self._variables or "t" in self._labels
        return next(others, (Use("t" if is_time else "x"),))

    def _symbol(self, use: Use, shape: tuple[Term, ...], env: Env) -> Term:
        is_random = key_of(use) in self._random
        domain: Domain = "real" if shape or is_random else self._domain(use)
        if not (use.below and use.stem in self._ranges):
            symbol = self.symbols[use.label] = Sym(use.label, domain, shape, (), is_random)
            return symbol
        indices = [self._index(index, env) for index in use.below]
        whole = self._whole.get(use.stem)
        if whole and not shape:
            matrix = self._symbol(whole, self._shape(whole), env)
            return apply("entry", matrix, *(*indices, ONE)[:2])
        ranges = self._ranges[use.stem]
        only = next(iter(ranges)) if len(ranges) == 1 else None
        is_regular = only is not None and all(
            isinstance(index, Use) and index.label in env for index in use.below
        )
        is_fixed = only is not None and not any(name.label in env for name in uses(only))
        if only is not None and is_fixed and (is_regular or is_random):
            lengths = (self._term(only, {}),) * len(indices)
        elif is_random:
            lengths = (OO,) * len(indices)
        else:
            lengths = ()
        return self._element(Sym(use.stem, domain, shape, lengths, is_random), indices)

    def _element(self, sequence: Sym, indices: list[Term]) -> Term:
        """Any other element of the same stem must be of the same symbol."""
        if not sequence.lengths:
            sequence = Sym(sequence.name, sequence.domain, sequence.shape, arity=len(indices))
        earlier = self.symbols.setdefault(f"{sequence.name}_", sequence)
        if (earlier.arity or len(earlier.lengths)) == len(indices):
            sequence = earlier
        return apply("call" if sequence.arity else "item", sequence, *indices)

    def _index(self, index: Term, env: Env) -> Term:
        for use in uses(index):
            self._domains.setdefault(use.label, "integer")
        return self._term(index, env)

    def _binder(self, term: Bind, env: Env) -> Term:
        label, args = term.variables[0].name, [self._term(arg, env) for arg in term.args]
        if term.op in ("at", "difference"):
            return self._evaluated(term, args, env)
        if term.op == "primitive":
            raise Skip("unread", "an indefinite integral is not read here")
        if term.op == "diff":
            return self._derivative(term, args[0], env)
        is_whole = term.op in _RANGES or (args[0] == OO and label in ("n", "k", "N", "m"))
        variable = Sym(label, "integer" if is_whole else "real")
        body = self._term(term.body, {**env, label: variable})
        if not term.op.startswith("limit-"):
            return bind(term.op, variable, body, *args)
        mirrored = substitute(body, {variable: build.sub(args[0], variable)})
        from_left = bind("limit", variable, mirrored, ZERO)
        if term.op == "limit-left":
            return from_left
        from_right = bind("limit", variable, body, args[0])
        if not from_right.free.isdisjoint(env.values()):
            raise Skip("unread", "a two-sided limit is not read under a sum or an integral")
        self.needs.append(apply("eq", from_right, from_left))
        return from_right

    def _derivative(self, term: Bind, point: Term, env: Env) -> Term:
        label = term.variables[0].name
        if is_op(point, "item", "entry") or (is_op(point, "call") and "_" in label):
            raise Skip("unread", "a derivative by one element of a sequence is not read")
        if any(is_op(p, *MOMENTS) and children(p) == (Use(label),) for p in walk(term.body)):
            raise Skip("unread", "a moment is written as a function of its parameter")
        variable = Sym(label, "real", point.shape)
        body = self._term(term.body, {**env, label: variable})
        if point.shape:
            return bind("grad", variable, body, point)
        return derivative(variable, body, point)

    def _evaluated(self, term: Bind, ends: list[Term], env: Env) -> Term:
        label = term.variables[0].name

        def value(end: Term) -> Term:
            if not build.infinite_side(end):
                return self._term(term.body, {**env, label: end})
            variable = Sym(label)
            return bind("limit", variable, self._term(term.body, {**env, label: variable}), end)

        return value(ends[0]) if term.op == "at" else build.sub(value(ends[1]), value(ends[0]))


def _is_vector(term: Term) -> bool:
    return term.shape.count(ONE) == 1
