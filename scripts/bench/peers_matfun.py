"""SciPy and JAX for the matrix functions."""
import functools

import jax
import jax.numpy as jnp
import numpy as np
import scipy.linalg as sl


def matrix_function(name, rng, n, kind=""):
    """A "large" exponent has a spectral radius near 200; a "large" logarithm or root spans many decades."""
    A = rng.normal(size=(n, n)) * 2 / np.sqrt(n)
    E = rng.normal(size=(n, n))
    if name in ("logm", "sqrtm"):
        A = sl.expm(A / 2 + (A + A.T) * 2 * (kind == "large"))
        return {"A": A}, {"scipy": lambda: getattr(sl, name)(A)}
    A *= 100 if kind == "large" else 1
    if name == "frechet":
        return {"A": A, "E": E}, {"scipy": lambda: sl.expm_frechet(A, E, check_finite=False)}
    compiled, on_device = jax.jit(jax.scipy.linalg.expm), jnp.asarray(A)
    return {"A": A}, {"scipy": lambda: sl.expm(A), "jax": lambda: compiled(on_device).block_until_ready()}


FAMILIES = {name: functools.partial(matrix_function, name) for name in ("expm", "frechet", "logm", "sqrtm")}
