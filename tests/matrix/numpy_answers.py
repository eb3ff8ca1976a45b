"""Evaluates NumPy expressions for numpy_spec.lua.

Standard input holds JSON: {"shapes": [[rows, cols], ...], "expressions": [...]}. For each shape, standard output gets
the inputs and then each result, as two int32 sizes and the doubles column by column.
"""
import json
import struct
import sys
import warnings

import numpy as np
import scipy.linalg
import scipy.special
import scipy.stats

warnings.simplefilter("ignore")


def write(value):
    value = np.asarray(value, dtype=float)
    value = value.reshape(-1, 1) if value.ndim < 2 else value
    sys.stdout.buffer.write(struct.pack("=ii", *value.shape) + value.tobytes(order="F"))


request = json.load(sys.stdin)
rng = np.random.default_rng(1)
for m, n in request["shapes"]:
    A, B = rng.normal(size=(2, m, n))
    inputs = {
        "A": A,
        "B": B,
        "P": rng.uniform(0.1, 0.9, (m, n)),
        "K": rng.integers(-3, 4, (m, n)) / 2,  # ties and halves
        "M": np.where(rng.uniform(size=(m, n)) < 0.1, np.nan, A),
        "S": rng.normal(size=(m, m)) + 3 * np.sqrt(m) * np.eye(m),
        "T": rng.normal(size=(n, n)) + 3 * np.sqrt(n) * np.eye(n),
        "c": rng.normal(size=(m, 1)),
        "r": rng.normal(size=(1, n)),
    }
    for value in inputs.values():
        write(value)
    names = {**vars(np), **inputs, "la": np.linalg, "sl": scipy.linalg, "special": scipy.special, "stats": scipy.stats}
    for expression in request["expressions"]:
        write(eval(expression, names))
