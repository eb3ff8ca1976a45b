"""Matplotlib, already imported, for figures of the same size."""
import io

import numpy as np
from matplotlib.figure import Figure


def plot(rng, kind, n, extension):
    A = rng.normal(size=(n, n if kind == "heatmap" else 2))
    A = A.cumsum(0) if kind == "lines" else A

    def run():
        figure = Figure(figsize=(6, 4), dpi=150)
        axes = figure.subplots()
        if kind == "heatmap":
            figure.colorbar(axes.imshow(A))
        elif kind == "lines":
            axes.plot(np.arange(n), A)
        else:
            axes.plot(*A.T, "o")
        figure.savefig(io.BytesIO(), format=extension)

    return {"A": A}, {"matplotlib": run}


FAMILIES = {"plot": plot}
