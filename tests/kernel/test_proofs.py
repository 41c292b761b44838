"""A proof cannot be forged, altered or misapplied, and keeps all that it rests on."""

import dataclasses

import pytest

from symcheck.kernel.arithmetic.smt import TRUST
from symcheck.kernel.context import Stuck
from symcheck.kernel.lemmas.schema import LEMMAS, Lemma, add_lemma
from symcheck.kernel.proof import Proof, Scope
from symcheck.search.advisors import advise
from symcheck.terms.build import ShapeError, apply, bind
from symcheck.terms.nodes import Sym
from symcheck.terms.traverse import Lambda
from tests.fuzz.notation import SYMBOLS, term, terms
from tests.kernel.support import scope_of, search

FALSE = term("0 == 1")
RULES = {
    "both": lambda scope, tactic: scope.both(term("x > 0 and y > 0"), tactic),
    "suppose": lambda scope, tactic: scope.suppose(term("implies(y > 0, x > 0)"), tactic),
    "generalise": lambda scope, tactic: scope.generalise(term("forall(x, x > 0)"), tactic),
    "specialise": lambda scope, tactic: scope.specialise(
        scope.prove(term("forall(s, s > 0)")), term("x"), tactic
    ),
    "by_cases": lambda scope, tactic: scope.by_cases(FALSE, terms("x > 0, x <= 0"), tactic),
    "by_induction": lambda scope, tactic: scope.by_induction(
        term("forall(j, (1, n), j < 0)"), tactic
    ),
    "by_lemma": lambda scope, tactic: scope.by_lemma("zero_mean", terms("U"), tactic),
    "by_theorem": lambda scope, tactic: scope.by_theorem(
        [scope_of("x > 1").prove(term("x > 0"))], {}, tactic
    )[0],
}
CHEATS = {
    "another statement": lambda scope, _: scope.prove(term("1 == 1")),
    "assuming the goal": lambda scope, goal: scope.supposing(goal).prove(goal),
    "contradictory hypotheses": lambda _, goal: scope_of("x > 0, x < 0").prove(goal),
}


@pytest.mark.parametrize("key", [None, object()])
def test_a_proof_has_no_public_constructor(key):
    with pytest.raises(TypeError):
        Proof(frozenset(), FALSE, *[frozenset()] * 4, key)


def test_a_proof_cannot_be_altered():
    proof = scope_of().prove(term("1 == 1"))
    with pytest.raises(TypeError):
        dataclasses.replace(proof, statement=FALSE)
    with pytest.raises(dataclasses.FrozenInstanceError):
        proof.statement = FALSE


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.parametrize("rule", RULES)
def test_a_rule_checks_what_a_tactic_gives_back(rule, cheat):
    with pytest.raises(ValueError, match="was offered"):
        RULES[rule](scope_of(), CHEATS[cheat])


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_refuses_a_lookalike_of_a_proof(rule):
    @dataclasses.dataclass
    class Lookalike:
        statement: object
        hypotheses = trusts = admitted = frozenset()

    with pytest.raises((TypeError, ValueError)):
        RULES[rule](scope_of(), lambda _, goal: Lookalike(goal))


@pytest.mark.parametrize(
    "misuse",
    [
        lambda scope, proof: scope.knowing(proof),
        lambda scope, proof: scope.generalised(proof, SYMBOLS["y"]),
        lambda scope, proof: scope.specialise(proof, term("1"), search),
    ],
)
def test_a_proof_is_no_use_without_its_hypotheses(misuse):
    proof = scope_of("y > 0").prove(term("forall(x, x**2 + y > 0)"))
    with pytest.raises(ValueError, match="was offered"):
        misuse(scope_of(), proof)


@pytest.mark.parametrize("rule", RULES)
def test_what_a_premise_admits_passes_through_each_rule(rule):
    proof = RULES[rule](scope_of(), lambda scope, goal: scope.admit(goal, "Smith"))
    assert proof.admitted == {"Smith"}


def test_an_admission_needs_no_citation_to_be_recorded():
    assert scope_of().admit(FALSE, "").admitted


def test_trust_and_admissions_pass_through_facts_and_theorems():
    scope = scope_of()
    facts = scope.admit(term("x > 1"), "Smith"), scope.prove(term("x**2 + y**2 >= x*y"))
    there = scope.knowing(*facts).prove(term("x > 0"))
    (here,) = scope_of().by_theorem([there], {}, search)
    assert (here.admitted, here.trusts) == ({"Smith"}, {TRUST})


def test_a_fresh_symbol_of_one_scope_is_never_made_again_by_another():
    x = SYMBOLS["x"]
    for foreign in (scope_of().fresh(x), Sym("x\x002")):
        with pytest.raises(Stuck):
            scope_of().generalise(bind("forall", x, apply("eq", x, foreign)), Scope.prove)


def test_an_atom_of_one_scope_equals_none_of_another():
    ours, theirs = (scope_of().ask(lambda view: view.scalar(term("x")), FALSE) for _ in range(2))
    assert ours != theirs


def test_a_theorem_is_not_used_for_a_law_without_the_moments_that_its_proof_took():
    scope = scope_of()
    detour = scope.prove(term("E(exp(U**2)) >= 0"))
    proof = scope.knowing(detour).prove(term("E(U**2) >= 0"))
    assert scope_of("U > 0").by_theorem([proof], {}, search)
    with pytest.raises(Stuck):
        scope_of("normal(U)").by_theorem([proof], {}, search)


def test_a_function_of_vectors_keeps_its_domain_in_a_theorem():
    proof = scope_of().prove(term("F(u) >= 0"))
    with pytest.raises(ShapeError):
        scope_of("forall(x, g(x) >= 0)").by_theorem([proof], {SYMBOLS["F"]: SYMBOLS["g"]}, search)


def test_no_lemma_can_take_the_name_of_another():
    with pytest.raises(ValueError, match="two lemmas"):
        add_lemma("jensen", Lemma("another", LEMMAS["tangent"].state))


def test_a_function_of_a_law_cannot_stand_for_a_function_of_a_value():
    spread = Lambda(terms("U"), term("-Var(U)"))
    general = search(scope_of("forall(x, f(x) >= 0)"), term("f(V) >= 0"))
    with pytest.raises(ShapeError, match="law of a parameter"):
        scope_of().by_theorem([general], {SYMBOLS["f"]: spread}, search)
    with pytest.raises(ShapeError, match="law of a parameter"):
        scope_of().by_lemma("jensen", (spread, term("V")), search)


@pytest.mark.parametrize(
    ("hypotheses", "statement"),
    [
        ("implies(c > 1, E(U) > 0)", "E(U) - E(U) == 0"),
        ("", "defined(E(U))"),
        ("", "Integral(E(U)*x, (x, -1, 1)) == 0"),
    ],
)
def test_a_mean_that_a_statement_only_mentions_must_be_finite_too(hypotheses, statement):
    proof = search(scope_of(hypotheses), term(statement))
    assert scope_of().by_theorem([proof], {SYMBOLS["c"]: term("0")}, search)
    heavy = {SYMBOLS["c"]: term("0"), SYMBOLS["U"]: term("exp(V**4)")}
    with pytest.raises(Stuck):
        scope_of("normal(V)").by_theorem([proof], heavy, search)


def test_a_mean_has_a_derivative_only_where_it_is_finite_nearby():
    claim = term("defined(diff(E((x*U**2 + 1)**2), x, 0))")
    assert search(scope_of("distributed(U, StudentT(5))"), claim)
    with pytest.raises(Stuck):
        search(scope_of("distributed(U, StudentT(3))"), claim)


def test_a_random_value_cannot_enter_a_statement_about_a_law():
    general = "forall(x, indicator(normal(x)) >= 1)"
    with pytest.raises(ShapeError, match="holds x fixed"):
        scope_of(general).by_lemma("at_points", terms(f"{general}, V"), search)


def test_an_observer_is_told_of_each_rule_and_changes_nothing():
    seen, goal = [], term("implies(x > 1, x > 0)")
    watched = Scope([], advise, lambda step: seen.append(step) or "a proof")
    proof = watched.suppose(goal, search)
    assert proof == Scope([], advise).suppose(goal, search)
    assert (seen[-1].rule, seen[-1].proof) == ("parts", proof)
    assert (term("x > 1"),) in [step.hypotheses for step in seen if step.rule == "procedures"]
    with pytest.raises(Stuck):
        watched.prove(FALSE)
