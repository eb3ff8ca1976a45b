"""Fits within a family, by L-BFGS on gradients that JAX compiles, and the inputs of the fits that have no peer."""
import jax
import jax.numpy as jnp
import numpy as np
import scipy.optimize as so

from peers import fit


def inputs_only(rng, units, stimuli):
    return fit(rng, "closed", units, stimuli)[0], {}


def family(rng, name, units=150, stimuli=48, lam=10):
    inputs, _ = inputs_only(rng, units, stimuli)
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


WORKLOADS = {
    "resampled-150x48": (inputs_only, 150, 48),
    "validate-150x48": (inputs_only, 150, 48),
    **{f"large-{method}-20000x200": (inputs_only, 20000, 200) for method in ("gram", "identity")},
    **{f"family-{name}-150x48": (family, name)
       for name in ("diagonal", "symmetric", "psd", "rotation", "orthogonal", "lateral")},
}
