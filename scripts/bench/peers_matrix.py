"""NumPy and SciPy for the rows of targets/matrices.txt. A slice or transpose is copied, as costate's is."""
import numpy as np
import scipy.linalg as sl

STATEMENTS = {
    "get": "A[1, 1]",
    "nested": "A[1][1]",
    "put": "A[1][1] = 1",
    "row": "A[1].copy()",
    "slice": "A[1:, :-1].copy()",
    "assign": "A[:, 1] = v",
    "take": "A[:, order]",
    "mask": "A[A > 0]",
    "transpose": "A.T.copy()",
    "hcat": "np.hstack((A, B))",
    "kron": "np.kron(A, B)",
    "add": "A + B",
    "product": "A @ B",
    "expression": "2 * A @ B - A.T / 3",
    "broadcast": "A - column",
    "exp": "np.exp(A)",
    "log": "np.log(S)",
    "tanh": "np.tanh(A)",
    "sum": "A.sum()",
    "colmean": "A.mean(0)",
    "rowstd": "A.std(1, ddof=1)",
    "max": "A.max(1)",
    "argmin": "A.argmin()",
    "cumsum": "A.cumsum(0)",
    "sort": "np.sort(flat)",
    "argsort": "np.argsort(flat)",
    "median": "np.median(A)",
    "cov": "np.cov(A)",
    "norm": "la.norm(A)",
    "normal": "rng.standard_normal((n, n))",
    "uniform": "rng.random((n, n))",
    "solve": "la.solve(A, v)",
    "inv": "la.inv(A)",
    "det": "la.slogdet(A)",
    "cholesky": "la.cholesky(S)",
    "lu": "sl.lu(A, p_indices=True)",
    "qr": "la.qr(A)",
    "lstsq": "la.lstsq(A, v, rcond=None)",
    "pinv": "la.pinv(A)",
    "svd": "la.svd(A)",
    "eigh": "la.eigh(S)",
    "eig": "la.eig(A)",
    "schur": "sl.schur(A)",
    "polar": "sl.polar(A)",
    "sylvester": "sl.solve_sylvester(A, S, B)",
}


def operation(rng, name, n):
    A, B = rng.normal(size=(n, n)), rng.normal(size=(n, n))
    positive = np.abs(B)
    inputs = {"A": A, "B": B, "S": positive @ positive.T + np.eye(n), "v": rng.normal(size=n), "order": rng.permutation(n)}
    names = {**inputs, "column": inputs["v"][:, None], "flat": A.flatten(), "n": n, "rng": rng}
    names |= {"np": np, "la": np.linalg, "sl": sl}
    exec(f"def run(): {STATEMENTS[name]}", names)
    return inputs, {"scipy" if STATEMENTS[name].startswith("sl.") else "numpy": names["run"]}


FAMILIES = {"matrix": operation}
