"""Numba, JAX and SciPy for training, propagation, and the stability of a trained network."""
import functools

import jax
import jax.numpy as jnp
import numba
import numpy as np
import scipy.integrate as si
import scipy.linalg as sl
import scipy.sparse.linalg as ssl

LAYERS, LAMBDA, RATE = 32, 0.05, 0.01
ACTIVATIONS = {"train": lambda x: x, "tanh": jnp.tanh, "relu": jax.nn.relu, "softplus": jax.nn.softplus}


@numba.njit(fastmath=True)
def sgd_numba(R, layers, steps, batch, lam, rate, rng):
    d, h = len(R), 1.0 / layers
    A, X = np.zeros((layers, d, d)), np.empty((layers + 1, d, batch))
    Y, back = np.empty((d, batch)), np.empty((d, batch))
    for _ in range(steps):
        for i in range(d):
            for b in range(batch):
                X[0, i, b] = rng.standard_normal()
        if batch > 1:
            for k in range(layers):
                X[k + 1] = X[k] + h * (A[k] @ X[k])
            Y = R @ X[0] - X[layers]
            for k in range(layers - 1, -1, -1):
                back = Y + h * (A[k].T @ Y)
                A[k] -= rate * (lam * A[k] - Y @ X[k].T / batch)
                Y = back
            continue
        for k in range(layers):
            for i in range(d):
                total = 0.0
                for j in range(d):
                    total += A[k, i, j] * X[k, j, 0]
                X[k + 1, i, 0] = X[k, i, 0] + h * total
        for i in range(d):
            Y[i, 0] = -X[layers, i, 0]
            for j in range(d):
                Y[i, 0] += R[i, j] * X[0, j, 0]
        for k in range(layers - 1, -1, -1):
            for j in range(d):
                total = 0.0
                for i in range(d):
                    total += A[k, i, j] * Y[i, 0]
                    A[k, i, j] -= rate * (lam * A[k, i, j] - Y[i, 0] * X[k, j, 0])
                back[j, 0] = Y[j, 0] + h * total
            Y, back = back, Y
    return A


def data_cost(scheme, squash, A, X, Z):
    def euler(X, B):
        return X + squash(B @ X) / LAYERS, None

    def runge_kutta(X, B):
        k1 = squash(B @ X) / LAYERS
        k2 = squash(B @ (X + k1 / 2)) / LAYERS
        k3 = squash(B @ (X + k2 / 2)) / LAYERS
        return X + (k1 + 2 * k2 + 2 * k3 + squash(B @ (X + k3)) / LAYERS) / 6, None

    def series(X, B):
        """Much faster than jax.scipy.linalg.expm, and as accurate on layers this thin."""
        U = X
        for power in range(8, 0, -1):
            U = X + B @ U / (LAYERS * power)
        return U, None

    layer = {"euler": euler, "rk4": runge_kutta, "exact": series}[scheme]
    return ((jax.lax.scan(layer, X, A)[0] - Z) ** 2).sum() / (2 * X.shape[1])


def train(family, rng, d, scheme="euler", batch=None):
    """SGD from zero weights, with T = 1, Sigma = I, and fresh samples at every step."""
    R, squash = sl.expm(rng.normal(size=(d, d)) * 0.8 / np.sqrt(d)), ACTIVATIONS[family]
    if batch:
        steps = 4000 if batch == 1 else 200
    else:
        batch, steps = (1, 20000) if d == 2 else (1, 10000) if d <= 8 else (32, 500) if d < 64 else (256, 20)

    @jax.jit
    def with_jax(key):
        def step(A, X):
            return A - RATE * (LAMBDA * A + LAYERS * jax.grad(data_cost, 2)(scheme, squash, A, X, R @ X)), None
        return jax.lax.scan(step, jnp.zeros((LAYERS, d, d)), jax.random.normal(key, (steps, d, batch)))[0]

    peers = {"jax": lambda: with_jax(jax.random.key(1)).block_until_ready()}
    if family == "train" and scheme == "euler":
        peers["numba"] = lambda: sgd_numba(R, LAYERS, steps, batch, LAMBDA, RATE, rng)
    return {"R": R, "batch": batch, "steps": steps}, peers


def propagate(rng, d):
    """One state forward and its costate back through A_t = A + sin(3t) B, at 101 times, to about 1e-13."""
    A, B = rng.normal(size=(2, d, d)) / np.sqrt(d)
    x, times = rng.normal(size=(d, 1)), np.linspace(0, 1, 101)
    accuracy = {"method": "DOP853", "rtol": 1e-13, "atol": 1e-14}

    def with_scipy():
        X = si.solve_ivp(lambda t, X: (A + np.sin(3 * t) * B) @ X, (0, 1), x[:, 0], t_eval=times, **accuracy).y
        si.solve_ivp(lambda t, Y: -Y @ (A + np.sin(3 * t) * B), (1, 0), x[:, 0] - X[:, -1], t_eval=times[::-1],
                     **accuracy)

    return {"A": A, "B": B, "x": x}, {"scipy": with_scipy}


def lowest_eigenvalues(scheme, squash, A, X, Z):
    """The call that finds the three lowest eigenvalues of the Hessian at the weights A."""
    @jax.jit
    def product(v):
        gradient = jax.grad(lambda W: data_cost(scheme, squash, W, X, Z))
        return LAMBDA * v + LAYERS * jax.jvp(gradient, (jnp.asarray(A),), (v.reshape(A.shape),))[1].ravel()

    operator = ssl.LinearOperator((A.size, A.size), lambda v: np.asarray(product(v)), dtype=float)
    return lambda: ssl.eigsh(operator, 3, which="SA", tol=1e-6, v0=np.ones(A.size))


def hessian(rng, d, count=128):
    """A tanh network of rk4 layers, near the map that it learns."""
    log = rng.normal(size=(d, d)) * 0.8 / np.sqrt(d)
    X = rng.normal(size=(d, count)) / 2
    Z = sl.expm(log) @ X
    return {"A": log, "X": X, "Z": Z}, {"jax": lowest_eigenvalues("rk4", jnp.tanh, np.tile(log, (LAYERS, 1, 1)), X, Z)}


FAMILIES = {**{family: functools.partial(train, family) for family in ACTIVATIONS},
            "propagate": propagate, "hessian": hessian}
