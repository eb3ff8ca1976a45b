"""Times each workload's peers and then costate, on the same inputs, and prints a Markdown table.

A workload FAMILY-REST runs workloads/FAMILY.lua. Its peers come from WORKLOADS in any peers*.py beside this file, and
its target from any targets*.tsv: a ratio, or for a workload with no peer, a limit in seconds such as "<0.02".
"""
import importlib
import json
import pathlib
import subprocess
import sys
import tempfile

import numpy as np

from peers import seconds

HERE = pathlib.Path(__file__).parent


def time_costate(costate, workload, inputs, folder):
    sizes = {}
    for name, values in inputs.items():
        values = np.atleast_2d(values)
        sizes[name] = values.shape
        (folder / name).write_bytes(values.astype(float).tobytes(order="F"))
    command = [costate, HERE / "measure.lua", workload, folder, json.dumps(sizes)]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def spell(time):
    unit, scale = next((u for u in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if time >= u[1]), ("ns", 1e-9))
    return f"{time / scale:.3g} {unit}" if time / scale < 999 else f"{time / scale:.0f} {unit}"


def main(costate, *prefixes):
    makers, targets = {}, {}
    for path in sorted(HERE.glob("peers*.py")):
        makers |= importlib.import_module(path.stem).WORKLOADS
    for path in sorted(HERE.glob("targets*.tsv")):
        targets |= dict(line.split("\t") for line in path.read_text().splitlines()[1:])

    print("| Workload | Fastest peer | costate | Ratio | Target | |\n|---|---|---|---|---|---|")
    for workload, target in targets.items():
        if not workload.startswith(prefixes or "") or not (HERE / f"workloads/{workload.split('-')[0]}.lua").exists():
            continue
        make, *shape = makers.get(workload, [lambda _: ({}, {})])
        inputs, peers = make(np.random.default_rng(1), *shape)
        times = {peer: seconds(run) for peer, run in peers.items()}
        with tempfile.TemporaryDirectory() as folder:
            ours = time_costate(costate, workload, inputs, pathlib.Path(folder))
        if times:
            peer = min(times, key=times.get)
            ratio = times[peer] / ours
            cells = [f"{peer} {spell(times[peer])}", spell(ours), f"{ratio:.2f}", target, ratio >= float(target)]
        else:
            limit = float(target.lstrip("<"))
            cells = ["", spell(ours), "", f"under {spell(limit)}", ours < limit]
        print("|", " | ".join([workload, *cells[:-1], "met" if cells[-1] else "MISSED"]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
