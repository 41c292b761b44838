"""The chapters' results against their printed numbers, simulation, and NumPy's own routines."""

from __future__ import annotations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from symcheck import lambdify
from symcheck.authoring.results import right_side
from symcheck.numeric.lambdify import HypothesisError

EIGENVALUES, NOISE, SMOOTH, ROUGH = [1, 0.25], [0.2, 0.2], [1, 0.25], [1, 0.5]
DESIGNS = {"tall": (12, 4, 4), "square": (5, 5, 5), "wide": (4, 9, 4), "deficient": (8, 6, 3)}
DRAWS = 40_000


@pytest.fixture(scope="module")
def result(theorems):
    """A step by name, or a conclusion by its place among the theorem's, as a function."""

    def compiled(name, step, arguments):
        if isinstance(step, str):
            return lambdify(arguments.split(), theorems[name], step=step)
        conclusions = [each for each in theorems[name].derivation.steps if each.is_conclusion]
        return lambdify(arguments.split(), right_side(conclusions[step]), given=theorems[name])

    return compiled


@pytest.fixture(scope="module")
def spectral(result):
    parts = [("risk_decomposition", step) for step in ("bias", "variance", "risk")]
    parts.append(("risk_derivative", "slope"))
    return {step: result(name, step, "lambda theta s alpha") for name, step in parts}


def design(rng, kind):
    """X with its thin singular value decomposition, cut at its rank."""
    rows, columns, rank = DESIGNS[kind]
    X = rng.normal(size=(rows, rank)) @ rng.normal(size=(rank, columns))
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return X, U[:, :rank], s[:rank], Vt[:rank].T


def ridge_map(X, lam):
    """The matrix that takes y to the ridge estimate, by least squares on an augmented design."""
    rows, columns = X.shape
    augmented = np.vstack([X, np.sqrt(lam) * np.eye(columns)])
    return np.linalg.lstsq(augmented, np.eye(rows + columns, rows), rcond=None)[0]


def assert_is_mean(expected, samples):
    standard_error = samples.std(axis=0) / np.sqrt(len(samples))
    assert np.all(np.abs(samples.mean(axis=0) - expected) <= 4.5 * standard_error)


@pytest.mark.parametrize(
    ("model", "alpha", "printed"),
    [
        (([1], [2], [0.4]), 0.04, (0.00592, 0.14793, 0.15385)),
        ((EIGENVALUES, SMOOTH, NOISE), 0.184, (0.03538, 0.08162, 0.11701)),
        ((EIGENVALUES, SMOOTH, NOISE), 0.1, (0.01337, 0.11469, 0.12806)),
        ((EIGENVALUES, SMOOTH, NOISE), 0.3, (0.07185, 0.05673, 0.12858)),
        ((EIGENVALUES, ROUGH, NOISE), 0.184, (0.06909, 0.08162, 0.15071)),
    ],
)
def test_printed_bias_variance_and_risk(spectral, model, alpha, printed):
    found = [spectral[part](*model, alpha) for part in ("bias", "variance", "risk")]
    assert_allclose(found, printed, rtol=0, atol=5e-6)


@pytest.mark.parametrize(
    ("target", "half_slope", "best", "least"),
    [(SMOOTH, -0.00040, 0.184342379, 0.117009305), (ROUGH, 0.10511, 0.116614197, 0.142684062)],
)
def test_printed_slopes_and_optima(spectral, target, half_slope, best, least):
    model = EIGENVALUES, target, NOISE
    assert spectral["slope"](*model, 0.184) / 2 == pytest.approx(half_slope, abs=5e-6)
    assert np.sign(spectral["slope"](*model, [best - 5e-10, best + 5e-10])).tolist() == [-1, 1]
    assert spectral["risk"](*model, best) == pytest.approx(least, abs=5e-10)
    assert spectral["risk"](*model, np.geomspace(1e-6, 1e6, 2000)).min() > least - 5e-10


def test_spectral_model_by_simulation(result, spectral, rng):
    lam, theta, s = rng.uniform(0.05, 2, 5), rng.normal(size=5), rng.uniform(0.1, 0.5, 5)
    alpha = np.array([0.02, 0.3, 2.0])
    errors = s * (rng.exponential(size=(DRAWS, 1, 5)) - 1)  # skewed: only two moments may matter
    estimates = np.sqrt(lam) / (lam + alpha[:, None]) * (np.sqrt(lam) * theta + errors)
    mean = result("filtered_mean", "mean", "lambda theta alpha")(lam, theta, alpha)
    assert_is_mean(mean, estimates)
    assert_allclose(spectral["bias"](lam, theta, s, alpha), ((mean - theta) ** 2).sum(-1))
    assert_is_mean(spectral["variance"](lam, theta, s, alpha), ((estimates - mean) ** 2).sum(-1))
    assert_is_mean(spectral["risk"](lam, theta, s, alpha), ((estimates - theta) ** 2).sum(-1))


def test_risk_tends_to_its_limits(result, spectral):
    at_zero = result("risk_at_the_ends", 0, "lambda s")(EIGENVALUES, NOISE)
    at_infinity = result("risk_at_the_ends", 1, "theta")(SMOOTH)
    found = spectral["risk"](EIGENVALUES, SMOOTH, NOISE, [1e-12, 1e12])
    assert_allclose(found, [at_zero, at_infinity])


def test_a_free_index_may_be_given_or_left_to_run(result):
    whole = result("filtered_mean", "mean", "lambda theta alpha")(EIGENVALUES, SMOOTH, 0.25)
    assert_allclose(whole, [0.8, 0.125])
    one = result("filtered_mean", "mean", "lambda theta alpha j")
    assert one(EIGENVALUES, SMOOTH, 0.25, 2) == whole[1]
    with pytest.raises(HypothesisError, match="j ≤ m"):
        one(EIGENVALUES, SMOOTH, 0.25, 3)


def test_negative_scale_is_refused(spectral):
    with pytest.raises(HypothesisError, match=r"alpha must be positive, not -0\.1"):
        spectral["risk"](EIGENVALUES, SMOOTH, NOISE, [0.1, -0.1])


@pytest.mark.parametrize("kind", ["tall", "square"])
def test_least_squares(result, rng, kind):
    X, sigma = design(rng, kind)[0], 0.7
    pseudoinverse, beta = np.linalg.pinv(X), rng.normal(size=X.shape[1])
    covariance = result("least_squares_risk", "covariance", "X sigma")(X, sigma)
    assert_allclose(covariance, sigma**2 * pseudoinverse @ pseudoinverse.T, rtol=1e-7)
    assert_allclose(result("hat_matrix", 0, "X")(X), X @ pseudoinverse, atol=1e-9)
    responses = X @ beta + sigma * rng.normal(size=(DRAWS, len(X)))
    errors = np.linalg.lstsq(X, responses.T, rcond=None)[0].T - beta
    assert_is_mean(result("least_squares_risk", "risk", "X sigma")(X, sigma), (errors**2).sum(1))
    in_sample = ((errors @ X.T) ** 2).mean(1)
    assert_is_mean(result("prediction_risk", "risk", "X sigma")(X, sigma), in_sample)


@pytest.mark.parametrize("kind", ["wide", "deficient"])
@pytest.mark.parametrize("name", ["least_squares_risk", "prediction_risk"])
def test_least_squares_needs_full_column_rank(result, rng, name, kind):
    with pytest.raises(HypothesisError, match=r"invertible\(X.T\*X\)"):
        result(name, "risk", "X sigma")(design(rng, kind)[0], 1.0)


@pytest.mark.parametrize("kind", DESIGNS)
def test_ridge_estimator(result, rng, kind):
    X, U, s, V = design(rng, kind)
    y, grid = rng.normal(size=len(X)), np.geomspace(1e-3, 10, 7)
    estimator = result("ridge_in_singular_basis", "estimator", "X U s V y lambda")
    assert_allclose(estimator(X, U, s, V, y, grid), [ridge_map(X, lam) @ y for lam in grid])
    assert_allclose(estimator(X, U, s, V, y, 1e-14), np.linalg.pinv(X, 1e-10) @ y)
    with pytest.raises(HypothesisError, match="X = U"):
        estimator(X, U, 1.001 * s, V, y, 1.0)
    with pytest.raises(HypothesisError, match=r"V.T\*V = I"):
        estimator(X, U, s / 2, 2 * V, y, 1.0)


@pytest.mark.parametrize("kind", DESIGNS)
def test_ridge_moments_and_risk(result, rng, kind):
    X, _, s, V = design(rng, kind)
    beta, sigma, lam = rng.normal(size=X.shape[1]), 0.7, 1.3
    estimates = (X @ beta + sigma * rng.normal(size=(DRAWS, len(X)))) @ ridge_map(X, lam).T
    mean = result("ridge_moments", "mean", "V s beta lambda")(V, s, beta, lam)
    assert_allclose(mean, V.T @ ridge_map(X, lam) @ X @ beta)
    variance = result("ridge_moments", "variance", "s sigma lambda")(s, sigma, lam)
    assert_is_mean(variance, (estimates @ V - mean) ** 2)
    risk = result("ridge_is_a_spectral_filter", "risk", "V s beta sigma lambda")
    assert_is_mean(risk(V, s, beta, sigma, lam), ((estimates - beta) ** 2).sum(1))
    unshrunk = result("ridge_shrinkage", 0, "s sigma j")(s, sigma, np.arange(1, len(s) + 1))
    assert_allclose(unshrunk, sigma**2 * ((V.T @ np.linalg.pinv(X, 1e-10)) ** 2).sum(1))
    assert np.all(variance < unshrunk)


@pytest.mark.parametrize("kind", ["wide", "square"])
def test_minimum_norm_interpolator(result, rng, kind):
    X = design(rng, kind)[0]
    beta, x = rng.normal(size=(2, X.shape[1]))
    y = X @ beta
    shortest = np.linalg.lstsq(X, y, rcond=None)[0]
    assert_allclose(result("least_norm", -1, "X y")(X, y), shortest @ shortest)
    pythagoras = result("least_norm", 1, "X y beta")
    assert_allclose(pythagoras(X, y, beta), beta @ beta)
    assert_allclose(result("prediction_in_row_space", 0, "X y x")(X, y, x), x @ shortest)
    with pytest.raises(HypothesisError, match=r"X\*beta = y"):
        pythagoras(X, y, beta + 1e-6)


@pytest.mark.parametrize("kind", ["tall", "deficient"])
def test_interpolation_needs_full_row_rank(result, rng, kind):
    X = design(rng, kind)[0]
    with pytest.raises(HypothesisError, match=r"invertible\(X\*X.T\)"):
        result("least_norm", -1, "X y")(X, np.ones(len(X)))


def test_truncation_risk_and_its_bounds(result, rng):
    j, sigma, n, s = np.arange(1, 31), 0.8, 50, 1.5
    theta, k = j**-2.2, np.array([1, 4, 30, 35])
    observed = np.pad(theta, (0, 5)) + sigma / np.sqrt(n) * rng.normal(size=(DRAWS, 1, 35))
    errors = observed * (np.arange(1, 36) <= k[:, None]) - np.pad(theta, (0, 5))
    risk = result("truncation_risk", "risk", "theta sigma n k")
    assert_is_mean(risk(theta, sigma, n, k), (errors**2).sum(-1))

    L = np.sqrt(np.sum(j ** (2 * s) * theta**2))
    bias_bound = result("sobolev_bias", -1, "theta s L k")
    assert np.all(bias_bound(theta, s, L, k) >= [np.sum(theta[kept:] ** 2) for kept in k])
    with pytest.raises(HypothesisError, match=r"≤ L\*\*2"):
        bias_bound(theta, s, 0.99 * L, k)
    sizes = 10 ** np.arange(1, 7)
    bound = result("truncation_rate", "bound", "s L sigma n")(s, L, sigma, sizes)
    assert np.all(risk(theta, sigma, sizes, np.ceil(sizes ** (1 / (2 * s + 1)))) <= bound)


@pytest.mark.parametrize(("s", "d"), [(1.0, 1), (2.5, 3)])
def test_best_bandwidth_by_search(result, s, d):
    n, h = np.array([10, 1000, 10**6]), np.geomspace(1e-4, 2, 200_000)[:, None]
    least = (h ** (2 * s) + 1 / (n * h**d)).min(axis=0)
    assert_allclose(result("exact_bandwidth", "risk", "s d n")(s, d, n), least, rtol=1e-7)


def test_pythagoras_in_coordinates(theorems, rng):
    basis, m = np.linalg.qr(rng.normal(size=(6, 2)))[0], rng.normal(size=6)
    f = basis @ [1.0, -2.0]
    split = lambdify([r"\mathcal V", "m", "f"], theorems["pythagoras"])
    assert_allclose(split(basis @ basis.T, m, f), np.sum((m - f) ** 2))
    for broken in ((basis @ basis.T, m, m), (2 * basis @ basis.T, m, f)):
        with pytest.raises(HypothesisError):
            split(*broken)


@pytest.mark.parametrize(
    ("name", "step", "arguments"),
    [
        ("risk_decomposition", "bias", {"lambda": EIGENVALUES, "theta": ROUGH, "alpha": [0.1, 2]}),
        ("least_squares_risk", "risk", {"X": [[1, 2], [0, 1], [3, 1]], "sigma": 2}),
        ("truncation_risk", "risk", {"theta": [3, 2, 1], "sigma": 2, "n": 9, "k": [1, 2, 7]}),
        (
            "ridge_moments",
            "mean",
            {"V": [[0.6], [0.8]], "s": [2], "beta": [1, 3], "lambda": 1, "j": 1},
        ),
        (
            "ridge_in_singular_basis",
            "estimator",
            {"U": [[0.6], [0.8]], "s": [2], "V": [[0], [1], [0]], "y": [1, 3], "lambda": [1, 2]},
        ),
        (
            "ridge_is_a_spectral_filter",
            "risk",
            {"V": [[0.6], [0.8]], "s": [2], "beta": [1, 3], "sigma": 2, "lambda": [1, 2]},
        ),
    ],
)
def test_a_result_that_came_back_as_sympy_has_the_same_values(theorems, name, step, arguments):
    direct = lambdify(list(arguments), theorems[name], step=step)
    through_sympy = lambdify(list(arguments), theorems[name][step])
    assert_allclose(through_sympy(*arguments.values()), direct(*arguments.values()))
    assert through_sympy.__doc__.partition("Checks")[2] == direct.__doc__.partition("Checks")[2]
