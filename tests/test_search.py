"""How the search shares out its budget, and how it sees early that a question must fail."""

from fractions import Fraction
from functools import reduce

import pytest

from symcheck.cache.keys import Digester
from symcheck.kernel.arithmetic import smt
from symcheck.kernel.context import Stuck
from symcheck.prover import Effort, Prover
from symcheck.refute.refuter import Refuter
from symcheck.search.attempt import Attempt
from symcheck.search.strategy import Search
from symcheck.search.turns import in_turns
from symcheck.terms.build import add, apply, bind, div, sub
from symcheck.terms.nodes import Num, Sym
from symcheck.terms.traverse import substitute
from tests.fuzz.notation import term, terms
from tests.kernel.support import rows, scope_of, twins

GOAL = term("x == x")


def costing(log, name, *costs, succeeds=False, least_depth=1):
    """A strategy whose routes take so many steps each. Only the last may succeed."""

    def route(attempt, number):
        is_done = attempt.search.allowance() > costs[number]
        attempt.search.spend(min(costs[number], attempt.search.allowance()))
        log.append((name, number, is_done))
        if is_done and succeeds and number == len(costs) - 1 and attempt.depth >= least_depth:
            return attempt.scope.prove(GOAL)
        raise attempt.stuck

    return lambda attempt: (lambda k=k: route(attempt, k) for k in range(len(costs)))


def run(*strategies, pause=None):
    scope = scope_of()
    search = Search(scope)

    def attempt_at(depth):
        return Attempt(search, scope, GOAL, Stuck(GOAL), depth)

    return in_turns(strategies, attempt_at, 3, search, 0, pause), search.spent


@pytest.mark.parametrize("depth", [1, 3])
def test_a_strategy_that_never_ends_does_not_starve_a_cheap_one_after_it(depth):
    log = []
    cheap = costing(log, "cheap", 100, succeeds=True, least_depth=depth)
    proof, spent = run(costing(log, "endless", 10**9), cheap)
    assert proof
    assert spent < (4_000 if depth == 1 else 40_000)


def test_a_dear_strategy_goes_on_at_the_route_where_it_stopped():
    log = []
    proof, _ = run(costing(log, "dear", 100, 100_000, succeeds=True))
    assert proof
    assert [number for _, number, is_done in log if is_done] == [0, 1]


def test_work_that_cannot_be_cut_short_waits_for_a_turn_that_affords_it():
    def whole(attempt):
        if attempt.search.affords(10_000):
            yield lambda: attempt.scope.prove(GOAL)

    log = []
    assert run(whole, costing(log, "cheap", 100))[0]
    assert log == [("cheap", 0, True)]


def test_a_pause_can_end_the_search():
    proof, spent = run(costing([], "dear", 10_000, succeeds=True), pause=lambda spent: spent > 0)
    assert proof is None
    assert spent < 4_000


SCREENED = """
x {>|<} y |- exp(x) > exp(y)
s > {h|0} |- log(s) - log(h) > 0
s {>|<} 1, t > h |- s**t > s**h
x >= y, y {>=|<=} x |- f(x) == f(y)
x > 1000 |- x**2 > {1000000|5000000}
|- exp(x) >= {1|2} + x
x {>|<} log(s) |- exp(x)/(1 + exp(x)) > s/(1 + s)
"""


@pytest.mark.parametrize("row", rows(SCREENED))
def test_a_point_at_which_the_goal_fails_spares_z3(row, monkeypatch):
    def proves(text):
        hypotheses, _, claim = text.partition("|-")
        return Prover(terms(hypotheses)).prove(term(claim), Effort(6_000, 0))

    true, false = twins(row)
    assert proves(true)
    monkeypatch.delattr(smt, "_answer")
    assert not proves(false)


def test_a_goal_on_which_z3_overran_is_not_put_to_it_again(monkeypatch):
    asked = []
    monkeypatch.setattr(smt, "_answer", lambda *args, **_: asked.append(args) or "overran")
    assert not Prover().prove(term("x**2 + y**2 + 1 >= x*y + x"), Effort(100_000, 0))
    assert len(asked) == 1


def test_a_step_deep_in_a_line_of_iterates_is_proved_as_the_first_is():
    def step(point):
        return sub(point, div(bind("grad", term("v"), term("f(v)"), point), term("s")))

    early = reduce(lambda point, _: step(point), range(15), term("u"))
    goal = apply("le", *(substitute(term("f(u)"), {term("u"): p}) for p in (step(early), early)))
    assert Prover(terms("smooth(f(v), v, s)")).prove(goal, Effort(60_000))


def test_many_numbers_with_a_given_sum_have_a_model():
    numbers = [Sym(f"a{k}", "positive") for k in range(25)]
    refuter = Refuter([apply("eq", add(*numbers), Num(25))])
    assert refuter.examine(GOAL, thorough=False).has_model


def test_a_false_guess_is_given_up_early_and_a_true_one_is_proved():
    claim = "Sum(abs(th[j] + x), (j, 1, n)) {<=|>=} Sum(abs(th[j]), (j, 1, n)) + n*abs(x)"
    true, false = twins(claim)
    assert Prover().try_guess(term(true), Effort(30_000))
    plain, screened = Prover(), Prover()
    assert not plain.prove(term(false), Effort(30_000))
    assert not screened.try_guess(term(false), Effort(30_000))
    assert 2 * screened.scope.steps_spent < plain.scope.steps_spent


def test_equal_terms_that_share_their_parts_are_compared_at_once():
    def doubled(start):
        return reduce(lambda part, _: add(part, div(part, Num(3))), range(60), start)

    assert doubled(Num(2)) == doubled(Num(Fraction(2)))
    assert doubled(Num(2)) != doubled(Num(3))
    assert Digester().key(Num(2)) == Digester().key(Num(Fraction(2)))
