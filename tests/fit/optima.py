"""Writes optima.json: the lowest cost that SciPy's general optimizers find for small problems of every kind.

    python3 tests/fit/optima.py > tests/fit/optima.json
"""
import itertools
import json

import numpy as np
import scipy.linalg as sl
import scipy.optimize as so

LAMBDA, STARTS, BOUNDS = 0.7, 12, (0.3, 1.2)


def member(family, x, n, flip):
    A = x[:n * n].reshape(n, n) if family not in ("diagonal", "bounded") else None
    if family in ("rotation", "orthogonal"):
        Q = sl.expm(A - A.T)
        return Q * np.exp(x[-1]) if family == "rotation" else Q @ np.diag([-1 if flip else 1] + [1] * (n - 1))
    return {
        "free": lambda: np.eye(n) + A,
        "gram": lambda: np.eye(n) + A,
        "symmetric": lambda: np.eye(n) + A + A.T,
        "psd": lambda: (np.eye(n) + A) @ (np.eye(n) + A).T,
        "lateral": lambda: np.linalg.inv(np.eye(n) + A - np.diag(np.diag(A))),
        "diagonal": lambda: np.diag(1 + x[:n]),
        "bounded": lambda: np.diag(BOUNDS[0] + (BOUNDS[1] - BOUNDS[0]) * np.sin(1 + x[:n]) ** 2),
    }[family]()


def optimum(rng, Xs, Ys, family, loss, center):
    n = len(Xs[0])
    J = np.eye(n) - center / n

    def residuals(x, flip):
        Z = member(family, x, n, flip)
        errors = [J @ (Y - Z @ X) if loss == "response" else Y.T @ J @ Y - X.T @ Z.T @ J @ Z @ X
                  for X, Y in zip(Xs, Ys)]
        penalty = (Z.T @ Z if family == "gram" else Z) - np.eye(n)
        return np.concatenate([E.ravel() for E in errors] + [np.sqrt(LAMBDA) * penalty.ravel()])

    def cost(x, flip):
        return (residuals(x, flip) ** 2).sum() / 2

    size = n if family in ("diagonal", "bounded") else n * n + 1
    starts = STARTS * (8 if size == n else 1)
    return min(so.minimize(cost, rng.normal(size=size) * (k + 1) / starts * (2 if size == n else 0.5), (k % 2,),
                           method="BFGS", options={"gtol": 1e-7}).fun for k in range(starts))


def problem(rng, name, units, stimuli, pairs):
    Xs = [rng.normal(size=(units, stimuli)).round(2) + 0.5 for _ in range(pairs)]
    mixing = np.eye(units) / 2 + rng.normal(size=(units, units)) / 2
    Ys = [(mixing @ X + 0.3 * rng.normal(size=X.shape)).round(2) for X in Xs]
    families = ("free", "symmetric", "psd", "diagonal", "bounded", "rotation", "orthogonal", "lateral")
    kinds = [("gram", "covariance", False), *itertools.product(families, ("covariance", "response"), (False, True))]
    return {"name": name, "X": [X.round(2).tolist() for X in Xs], "Y": [Y.tolist() for Y in Ys],
            "optima": [[*kind, optimum(rng, Xs, Ys, *kind)] for kind in kinds]}


if __name__ == "__main__":
    generator = np.random.default_rng(1)
    shapes = [("more units", 6, 2, 1), ("more stimuli", 4, 6, 1), ("two pairs", 5, 2, 2), ("many pairs", 3, 3, 4)]
    print(json.dumps({"lambda": LAMBDA, "bounds": BOUNDS, "problems": [problem(generator, *s) for s in shapes]}))
