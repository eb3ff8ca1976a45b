"""Peers for the other schemes of training, for propagation, and for the stability of a trained network."""
import jax
import jax.numpy as jnp
import numpy as np
import scipy.integrate as si
import scipy.linalg as sl
import scipy.sparse.linalg as ssl

LAYERS, LAMBDA, RATE = 32, 0.05, 0.01
SIZES = {2: (1, 20000), 8: (1, 10000), 16: (32, 500), 64: (256, 20)}


def target(rng, d):
    return sl.expm(rng.normal(size=(d, d)) * 0.8 / np.sqrt(d))


def data_cost(scheme, squash, A, X, Z):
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

    return ((jax.lax.scan(runge_kutta if scheme == "rk4" else series, X, A)[0] - Z) ** 2).sum() / (2 * X.shape[1])


def train(rng, d, scheme, squash=lambda x: x):
    """As `train` in peers.py."""
    R, (batch, steps) = target(rng, d), SIZES[d]

    @jax.jit
    def with_jax(key):
        def step(A, X):
            return A - RATE * (LAMBDA * A + LAYERS * jax.grad(data_cost, 2)(scheme, squash, A, X, R @ X)), None
        return jax.lax.scan(step, jnp.zeros((LAYERS, d, d)), jax.random.normal(key, (steps, d, batch)))[0]

    return {"R": R}, {"jax": lambda: with_jax(jax.random.key(1)).block_until_ready()}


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


def hessian(rng, d, count=128):
    """The three lowest eigenvalues of a tanh network of rk4 layers, near the map that it learns."""
    log = rng.normal(size=(d, d)) * 0.8 / np.sqrt(d)
    X = rng.normal(size=(d, count)) / 2
    Z, A = sl.expm(log) @ X, jnp.asarray(np.tile(log, (LAYERS, 1, 1)))

    @jax.jit
    def product(v):
        gradient = jax.grad(lambda W: data_cost("rk4", jnp.tanh, W, X, Z))
        return LAMBDA * v + LAYERS * jax.jvp(gradient, (A,), (v.reshape(A.shape),))[1].ravel()

    operator = ssl.LinearOperator((A.size, A.size), lambda v: np.asarray(product(v)), dtype=float)
    return {"A": log, "X": X, "Z": Z}, {"jax": lambda: ssl.eigsh(operator, 3, which="SA", tol=1e-6, v0=np.ones(A.size))}


WORKLOADS = {
    **{f"train-{d}-{scheme}": (train, d, scheme) for d in SIZES for scheme in ("exact", "rk4")},
    "tanh-16-rk4": (train, 16, "rk4", jnp.tanh),
    **{f"propagate-{d}": (propagate, d) for d in (2, 16)},
    **{f"hessian-{d}": (hessian, d) for d in (2, 8)},
}
