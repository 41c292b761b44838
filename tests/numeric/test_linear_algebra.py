"""Accuracy where X.T X would lose it, and work that must not be done."""

from __future__ import annotations

import tracemalloc
from unittest import mock

import numpy as np
import pytest
import sympy
from numpy.testing import assert_allclose

from symcheck import I, det, diag, index, inv, lambdify, matrix, norm2, ones, real, size, tr
from symcheck.numeric.lambdify import UndefinedError
from symcheck.terms.build import apply
from tests.numeric.random_terms import rational

n, p, j, lam = size("n"), size("p"), index("j"), real("lam")
X, K, y, w = matrix("X", n, p), matrix("K", n, n), matrix("y", n, 1), real("w", n)
RESOLVENT = inv(X.T @ X + lam * I(p))
RIDGE, HAT = RESOLVENT @ X.T @ y, X @ RESOLVENT @ X.T
GRID = np.geomspace(0.01, 100, 20)


def log_det(square):
    return apply("log", det(square).term)


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def exact_ridge(design, response, shift):
    exact = rational(design)
    gram = exact.transpose() * exact + rational(shift * np.eye(design.shape[1]))
    solution = gram.solve(exact.transpose() * rational(response[:, None]))
    return np.array([float(entry) for entry in solution.entries()])


def conditioned(rng, condition):
    U, V = (np.linalg.qr(rng.normal(size=(rows, 8)))[0] for rows in (40, 8))
    s = np.geomspace(1, 1 / condition, 8)
    return U * s @ V.T, U, s


@pytest.mark.parametrize(
    "formula",
    [
        inv(X.T @ X) @ X.T @ y,
        inv(X.T @ X) @ (X.T @ y),
        (X.T * X).inv() * X.T * y,
        inv(X.T @ X / n) @ (X.T @ y / n),
        (y.T @ X @ inv(X.T @ X)).T,
    ],
    ids=str,
)
@pytest.mark.parametrize("condition", [1e2, 1e5, 1e8])
def test_least_squares_is_as_accurate_as_lstsq(rng, formula, condition):
    design = conditioned(rng, condition)[0]
    response = design @ rng.normal(size=8)
    found = lambdify([X, y], formula)(design, response)
    assert relative_error(found, exact_ridge(design, response, 0)) < max(1e-11, 1e-15 * condition)


def test_related_formulas_at_condition_1e8(rng):
    design, U, s = conditioned(rng, 1e8)
    shortest = U @ rng.normal(size=8)
    found = lambdify([X, y], X.T @ inv(X @ X.T) @ y)(design.T, design.T @ shortest)
    assert relative_error(found, shortest) < 1e-7
    formulas = [X @ inv(X.T @ X) @ X.T, tr(inv(X.T @ X)), log_det(X.T @ X)]
    expected = [U @ U.T, np.sum(s**-2), 2 * np.log(s).sum()]
    for value, truth in zip(lambdify(X, formulas)(design), expected, strict=True):
        assert relative_error(value, truth) < 1e-7


@pytest.mark.parametrize("grid", [[1e-9], np.geomspace(1e-14, 1, 9)], ids=["one", "many"])
@pytest.mark.parametrize("kind", ["ill conditioned", "wide", "repeated column", "mixed units"])
def test_ridge_against_exact_arithmetic(rng, kind, grid):
    plain = rng.normal(size=(12, 4))
    design = {
        "ill conditioned": conditioned(rng, 1e8)[0],
        "wide": plain.T,
        "repeated column": plain[:, [0, 1, 2, 0]],
        "mixed units": np.c_[np.ones(12), 1.7e18 + 1e14 * np.arange(12), 1e-6 * plain],
    }[kind]
    response = rng.normal(size=len(design))
    path = lambdify([X, y, lam], RIDGE)(design, response, grid)
    for found, shift in zip(path, grid, strict=True):
        assert relative_error(found, exact_ridge(design, response, shift)) < 1e-7


def test_a_singular_matrix_is_refused(rng):
    deficient = rng.normal(size=(6, 3)) @ rng.normal(size=(3, 6))
    cases = [
        (inv(K + lam * I(n)) @ y, K, deficient, 0),
        (inv(K + lam * I(n)) @ y, K, deficient @ deficient.T, np.arange(9)),
        (inv(K + lam * I(n)) @ y, K, np.eye(6), -np.arange(9)),
        (RIDGE, X, deficient, 0),
        (RIDGE, X, deficient * 10.0 ** np.arange(-9, 9, 3), np.arange(9)),
        (RIDGE, X, rng.normal(size=(6, 9)), 0),
        (RIDGE, X, 2 * np.eye(6), -4),
        (log_det(X.T @ X), X, deficient, 0),
    ]
    for formula, symbol, array, shift in cases:
        with pytest.raises(UndefinedError, match="singular"):
            lambdify([symbol, y, lam], formula)(array, np.ones(6), shift)


def test_log_det_neither_overflows_nor_hides_a_sign():
    logarithm = lambdify(K, sympy.log(sympy.Determinant(K)))
    assert_allclose(logarithm(1e3 * np.eye(200)), 200 * np.log(1e3))
    with pytest.raises(UndefinedError, match="negative"):
        logarithm([[0, 1], [1, 0]])


def test_one_factorisation_serves_a_grid_and_every_use(rng):
    design, response = rng.normal(size=(30, 5)), rng.normal(size=30)
    path = lambdify([X, y, lam], [RIDGE, tr(HAT), log_det(X.T @ X + lam * I(p))])
    kernel = lambdify([K, y, lam], inv(K + lam * I(n)) @ y)
    with (
        mock.patch("numpy.linalg.eigh", wraps=np.linalg.eigh) as eigh,
        mock.patch.multiple("numpy.linalg", svd=None, cholesky=None, inv=None, solve=None),
    ):
        coefficients, freedom, volume = path(design, response, GRID)
        assert eigh.call_count == 1
        dual = kernel(design @ design.T, response, GRID)
        assert eigh.call_count == 2
    squares = np.linalg.svd(design, compute_uv=False) ** 2
    assert_allclose(coefficients, dual @ design)
    assert_allclose(freedom, (squares / (squares + GRID[:, None])).sum(1))
    assert_allclose(volume, np.log(squares + GRID[:, None]).sum(1))


@pytest.mark.parametrize(
    "formula",
    [
        X @ X.T @ y,
        (I(n) - HAT) @ y,
        (I(n) - ones(n) @ ones(n).T / n) @ y,
        X.T @ inv(diag(w[j], (j, 1, n)) + lam * I(n)) @ y,
        norm2((I(n) - HAT) @ y) / tr(I(n) - HAT) ** 2,
        tr(HAT @ HAT),
        norm2(RESOLVENT @ X.T),
        HAT[2, 2],
    ],
    ids=str,
)
def test_no_large_square_matrix_is_formed(rng, formula):
    compiled, rows = lambdify([X, y, w, lam], formula), 3000
    arguments = rng.normal(size=(rows, 3)), rng.normal(size=rows), np.ones(rows), GRID
    compiled(*arguments)
    tracemalloc.start()
    compiled(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * rows**2 / 10
