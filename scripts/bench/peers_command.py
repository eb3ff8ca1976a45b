"""A whole Python process for each way of starting costate."""
import subprocess
import sys

START = "import numpy as np, scipy.linalg as sl; A = np.eye(2)\n"


def command(_, interface):
    """The script loops over 10,000 exponentials, and the REPL is typed 1,000 of them, and prints each."""
    program = START + {"script": "for k in range(10000): sl.expm(A * (k / 1e4))",
                       "repl": "sl.expm(A / 3)\n" * 1000,
                       "figure": "import io, matplotlib.figure as m; f = m.Figure(figsize=(4.8, 3.4), dpi=200)\n"
                                 "f.subplots().plot(A); f.savefig(io.BytesIO())"}.get(interface, "sl.expm(A)")
    words = [sys.executable, "-i" if interface == "repl" else "-"]
    return {}, {"python": lambda: subprocess.run(words, input=program.encode(), check=True, capture_output=True)}


FAMILIES = {"command": command}
