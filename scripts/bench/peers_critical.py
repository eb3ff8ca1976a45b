"""SciPy and JAX for critical points."""
import functools
import json
import pathlib

import jax
import jax.numpy as jnp
import numpy as np
import scipy.linalg as sl
import scipy.optimize as so
import scipy.sparse.linalg as ssl

from peers_flow import LAMBDA, LAYERS, lowest_eigenvalues


def characteristic(expm, C, R, Sigma, lam):
    F = expm(C - C.T) @ expm(C.T)
    return lam * C - F.T @ (R - F) @ Sigma


def problem(rng, d, kind=""):
    """An "ill" Sigma has a condition number of 1e8."""
    log = rng.normal(size=(d, d)) * 0.8 / np.sqrt(d)
    Q = np.linalg.qr(rng.normal(size=(d, d)))[0]
    return {"R": sl.expm(log), "Sigma": Q * np.geomspace(1, 1e-8 if kind == "ill" else 0.1, d) @ Q.T, "guess": 0.7 * log}


def solvers(R, Sigma):
    """Each takes a guess and λ, and returns a critical point with a residual of 1e-11."""
    d = len(R)

    def with_scipy(guess, lam):
        method, options = ("hybr", {"xtol": 1e-13}) if d <= 4 else ("krylov", {"fatol": 1e-11})
        found = so.root(lambda c: characteristic(sl.expm, c.reshape(d, d), R, Sigma, lam).ravel(),
                        guess.ravel(), method=method, options=options)
        if not np.abs(found.fun).max() < 1e-10:
            raise ArithmeticError("no convergence")
        return found.x.reshape(d, d)

    @jax.jit
    def newton_step(C, lam):
        def equation(C):
            return characteristic(jax.scipy.linalg.expm, C, R, Sigma, lam)

        if d <= 8:
            jacobian = jax.jacfwd(equation)(C).reshape(d * d, d * d)
            C = C - jnp.linalg.solve(jacobian, equation(C).ravel()).reshape(d, d)
        else:
            r, derivative = jax.linearize(equation, C)
            size = jnp.linalg.norm(r)
            C = C - size * jax.scipy.sparse.linalg.gmres(derivative, r / size, restart=20, maxiter=1)[0]
        return C, jnp.abs(equation(C)).max()

    def with_jax(guess, lam):
        C = jnp.asarray(guess)
        for _ in range(50):
            C, left = newton_step(C, lam)
            if left < 1e-11:
                return C
        raise ArithmeticError("no convergence")

    def with_scipy_tuned(guess, lam):
        C, (s, V) = guess, np.linalg.eigh(Sigma)
        for _ in range(50):
            spin, stretch = sl.expm(C - C.T), sl.expm(C.T)
            F = spin @ stretch
            r = lam * C - F.T @ (R - F) @ Sigma
            if np.abs(r).max() < 1e-11:
                return C
            p, P = np.linalg.eigh(F.T @ F)

            def precondition(e):
                return P @ ((P.T @ e.reshape(d, d) @ V) / (lam + np.outer(p, s))) @ V.T

            def derivative(e):
                E = precondition(e)
                dF = (sl.expm_frechet(C - C.T, E - E.T, compute_expm=False) @ stretch
                      + spin @ sl.expm_frechet(C.T, E.T, compute_expm=False))
                return (lam * E + (F.T @ dF - dF.T @ (R - F)) @ Sigma).ravel()

            operator = ssl.LinearOperator((d * d, d * d), derivative, dtype=float)
            C = C - precondition(ssl.gmres(operator, r.ravel(), rtol=min(0.1, np.linalg.norm(r)), restart=100)[0])
        raise ArithmeticError("no convergence")

    return {"scipy": with_scipy, "scipy-tuned": with_scipy_tuned, "jax": with_jax}


def solve(rng, *words):
    inputs = problem(rng, *words)
    return inputs, {name: functools.partial(solver, inputs["guess"], LAMBDA)
                    for name, solver in solvers(inputs["R"], inputs["Sigma"]).items()}


def trace(rng, d):
    """Twenty values of λ, each solved from the one before. That passes no fold, and looks for no bifurcation."""
    inputs = problem(rng, d)
    return inputs, {name: functools.partial(functools.reduce, solver, np.geomspace(0.01, 1, 20), inputs["guess"])
                    for name, solver in solvers(inputs["R"], inputs["Sigma"]).items()
                    if name != "scipy" or d <= 4}  # with no preconditioner it takes minutes


def stability(rng, d, kind=""):
    """The Hessian of 32 layers, which has about three digits of the eigenvalues of the flow's."""
    inputs = problem(rng, d, kind)
    C = solvers(inputs["R"], inputs["Sigma"])["scipy-tuned"](inputs["guess"], LAMBDA)
    turns = [sl.expm((k + 0.5) / LAYERS * (C - C.T)) for k in range(LAYERS)]
    X = np.linalg.cholesky(inputs["Sigma"]) * np.sqrt(d)
    weights = np.array([turn @ C @ turn.T for turn in turns])
    return inputs, {"jax": lowest_eigenvalues("rk4", lambda x: x, weights, X, inputs["R"] @ X)}


def atlas(rng, *words):
    """Random starts, stopped the moment every listed point has been seen. No stability analysis."""
    name = "-".join(map(str, words))
    cases = json.loads((pathlib.Path(__file__).parents[2] / "tests/cases/critical.json").read_text())
    case = next(c for c in cases["atlas"] if c["name"] == name)
    R, Sigma, lam = np.array(case["R"]), np.array(case["Sigma"]), case["lambda"]
    d, radius = len(R), np.sqrt(2 * case["max_cost"] / lam)

    def with_scipy():
        missing = [np.square(p["C"]).sum() for p in case["points"]]
        while missing:
            A = rng.normal(size=(d, d))
            C = (A - A.T) + rng.uniform() * (A + A.T)
            C *= radius * np.sqrt(rng.uniform()) / np.linalg.norm(C)
            found = so.root(lambda c: characteristic(sl.expm, c.reshape(d, d), R, Sigma, lam).ravel(), C.ravel())
            if found.success:
                missing = [m for m in missing if abs(m - found.x @ found.x) > 1e-5 * m]

    return {"R": R, "Sigma": Sigma}, {"scipy": with_scipy}


FAMILIES = {"solve": solve, "trace": trace, "stability": stability, "atlas": atlas,
            "minimum": lambda rng, d: (problem(rng, d), {})}
