"""NumPy, SciPy, CVXPY and JAX for the fits."""
import functools

import jax
import jax.numpy as jnp
import numpy as np
import scipy.optimize as so


def data(rng, size, kind=""):
    """An "ill" X has a condition number of 1e6."""
    units, stimuli = map(int, size.split("x"))
    k = min(units, stimuli)
    U, V = (np.linalg.qr(rng.normal(size=(n, k)))[0] for n in (units, stimuli))
    X = U * (np.geomspace(5, 5e-6, k) if kind == "ill" else 5 / np.arange(1, k + 1)) @ V.T
    # Among many units, mixing them at random is the same in law as drawing their mixtures at once.
    mixed = rng.normal(size=(units, units)) @ X if units <= 1000 else rng.normal(size=(units, k)) @ (U.T @ X)
    return {"X": X, "Y": np.maximum(X + mixed / np.sqrt(units), 0) + 0.02 * rng.normal(size=X.shape)}


def fit(name, rng, *words, lam=0.01):
    """Every peer works in the span of X, as costate does; the SVD is timed."""
    inputs = data(rng, *words)
    X, Y = inputs["X"], inputs["Y"]
    units, k = len(X), min(X.shape)

    def reduced():
        U, s, Vt = np.linalg.svd(X, full_matrices=False)
        YV = Y @ Vt.T
        return U, s, np.outer(s, s), YV.T @ YV

    def closed_form():
        U, s, ss, C = reduced()
        return np.eye(units) + U @ ((ss * C + lam * np.eye(k)) / (ss**2 + lam) - np.eye(k)) @ U.T

    def psd():
        import cvxpy as cp
        _, _, ss, C = reduced()
        W = cp.Variable((k, k), PSD=True)
        cost = cp.sum_squares(cp.multiply(ss, W) - C) + lam * cp.sum_squares(W - np.eye(k))
        cp.Problem(cp.Minimize(cost)).solve(solver="SCS", eps=1e-8)

    def identity():
        _, s, _, C = reduced()

        def cost(z):
            Z = z.reshape(k, k)
            P, D = Z * s, Z - np.eye(k)
            E = P.T @ P - C
            return (E**2).sum() / 2 + lam / 2 * (D**2).sum(), (2 * P @ E * s + lam * D).ravel()

        so.minimize(cost, np.eye(k).ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-12, "gtol": 1e-8})

    peer = {"closed": {"numpy": closed_form}, "psd": {"cvxpy": psd}, "identity": {"scipy": identity}}
    return inputs, peer[name]


def family(rng, name, size, lam=10):
    """L-BFGS on gradients that JAX compiles."""
    inputs = data(rng, size)
    units = len(inputs["X"])
    X, Y, I = inputs["X"], inputs["Y"] - inputs["Y"].mean(0), np.eye(units)
    target = Y.T @ Y

    def member(x):
        if name == "diagonal":
            return jnp.diag(1 + x)
        A = x[1:].reshape(units, units)
        if name in ("rotation", "orthogonal"):
            return (2 * jnp.linalg.inv(I - A + A.T) - I) * (jnp.exp(x[0]) if name == "rotation" else 1)
        if name == "lateral":
            return jnp.linalg.inv(I + A * (1 - I))
        return (I + A) @ (I + A).T if name == "psd" else I + A + A.T

    @jax.jit
    @jax.value_and_grad
    def cost(x):
        Z = member(x)
        P = Z @ X - (Z @ X).mean(0)
        return ((P.T @ P - target) ** 2).sum() / 2 + lam / 2 * ((Z - I) ** 2).sum()

    def run():
        so.minimize(cost, np.zeros(units if name == "diagonal" else units**2 + 1), jac=True, method="L-BFGS-B",
                    options={"ftol": 1e-12, "gtol": 1e-8})

    return inputs, {"jax": run}


def validate(rng, _method, size):
    """Nested cross-validation of the closed form: 5 × 4 folds and 17 values of λ, with one SVD for each fold."""
    inputs = data(rng, size)
    X, Y, grid = inputs["X"], inputs["Y"], np.geomspace(1e-4, 1e4, 17)

    def scores(training, held_out, lambdas):
        U, s, Vt = np.linalg.svd(X[:, training], full_matrices=False)
        YV, ss, left, right = Y[:, training] @ Vt.T, np.outer(s, s), Vt.T * s, U.T @ X[:, held_out]
        C, observed, I = YV.T @ YV, Y[:, training].T @ Y[:, held_out], np.eye(len(s))
        errors = [((left @ ((ss * C + lam * I) / (ss**2 + lam) @ right) - observed) ** 2).mean() for lam in lambdas]
        return 1 - np.array(errors) / observed.var()

    def splits(stimuli, count):
        return [(np.setdiff1d(stimuli, part), part) for part in np.array_split(rng.permutation(stimuli), count)]

    def run():
        for training, held_out in splits(np.arange(X.shape[1]), 5):
            inner = sum(scores(*split, grid) for split in splits(training, 4))
            scores(training, held_out, [grid[inner.argmax()]])

    return inputs, {"numpy": run}


FAMILIES = {**{name: functools.partial(fit, name) for name in ("closed", "psd", "identity")},
            "family": family, "validate": validate,
            "resampled": lambda rng, size: (data(rng, size), {}), "large": lambda rng, _, size: (data(rng, size), {})}
