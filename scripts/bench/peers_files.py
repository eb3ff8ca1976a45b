"""Loading and saving a matrix, with pandas, NumPy and SciPy. The large CSV file has 100 MB."""
import pathlib
import tempfile

import numpy as np
import pandas as pd
import scipy.io


def files(rng, action, extension, size):
    A = rng.normal(size={"small": (116, 44), "large": (102000, 50)}.get(size, (size, 50)))
    folder, frame = tempfile.TemporaryDirectory(), pd.DataFrame(A).add_prefix("c")

    def path():
        return pathlib.Path(folder.name) / f"A.{extension}"

    peer, save, load = {
        "csv": ("pandas", lambda: frame.to_csv(path(), index=False),
                lambda: pd.read_csv(path(), float_precision="round_trip")),
        "npy": ("numpy", lambda: np.save(path(), A), lambda: np.load(path())),
        "npz": ("numpy", lambda: np.savez(path(), A=A), lambda: np.load(path())["A"]),
        "mat": ("scipy", lambda: scipy.io.savemat(path(), {"A": A}), lambda: scipy.io.loadmat(path())),
    }[extension]
    if action == "save":
        return {"A": A}, {peer: save}
    save()
    if extension == "csv":
        return {"A": A}, {peer: load, "numpy": lambda: np.loadtxt(path(), delimiter=",", skiprows=1)}
    return {"A": A}, {peer: load}


FAMILIES = {"files": files}
