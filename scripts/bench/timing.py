"""Times one workload in costate and in its peers, on the same inputs.

For a workload FAMILY-WORD-WORD, FAMILIES[FAMILY] of a peers_*.py takes a generator and the words, and returns the inputs
and the peers. costate runs workloads/FAMILY.lua, through measure.lua.
"""
import collections
import importlib
import json
import os
import pathlib
import subprocess
import tempfile
import time

import jax
import numpy as np

jax.config.update("jax_enable_x64", True)
np.seterr(all="ignore")

HERE = pathlib.Path(__file__).resolve().parent
FAMILIES = {family: make for path in HERE.glob("peers_*.py")
            for family, make in importlib.import_module(path.stem).FAMILIES.items()}
# Each side has several turns, in alternation, so that a slow spell of the machine does not fall on one alone.
USUAL_BUDGET, ROUNDS, TURNS = 0.12, 4, 3
SLOW = 0.1  # seconds of a call that is timed once in a turn

Measurement = collections.namedtuple("Measurement", "seconds megabytes")


def seconds(run, budget):
    """The best time of a call, in rounds that fill the budget."""
    start = time.perf_counter()
    run()
    best = time.perf_counter() - start
    calls = max(int(budget / ROUNDS / best), int(best < SLOW))
    for _ in range(ROUNDS if calls else 0):
        start = time.perf_counter()
        for _ in range(calls):
            run()
        best = min(best, (time.perf_counter() - start) / calls)
    return best


def warm_up(run):
    """A peer that does not converge is out of the race."""
    try:
        run()
    except ArithmeticError:
        return False
    return True


def make(workload):
    family, *words = workload.partition("@")[0].split("-")
    if family not in FAMILIES:
        return {}, {}
    return FAMILIES[family](np.random.default_rng(1), *(int(word) if word.isdigit() else word for word in words))


class Bench:
    def __init__(self, costate, module):
        self.costate = os.path.abspath(costate)
        self.environment = os.environ | {"LUA_CPATH": os.path.abspath(module), "BENCH_COSTATE": self.costate}

    def measure(self, workload, inputs, budget):
        workload, _, host = workload.partition("@")
        with tempfile.TemporaryDirectory() as folder:
            for name, values in inputs.items():
                np.save(f"{folder}/{name}.npy", np.asfortranarray(np.atleast_2d(values), dtype=float))
            arguments = [str(HERE / "measure.lua"), str(HERE), workload, folder, str(budget), str(ROUNDS), *inputs]
            command = {"": [self.costate, *arguments],
                       "module": ["lua5.4", "-e", "require('costate').import(_G)", *arguments],
                       "repl": [self.costate, "-i"]}[host]
            typed = "loadfile({})({})\n".format(json.dumps(arguments[0]), json.dumps(arguments[1:])[1:-1])
            subprocess.run(command, input=typed.encode(), check=True, env=self.environment, stdout=subprocess.DEVNULL)
            return Measurement(*map(float, pathlib.Path(folder, "measured").read_text().split()))

    def alone(self, workload, budget=USUAL_BUDGET, turns=TURNS):
        inputs, runs = make(workload)[0], []
        while len(runs) < turns and not (runs and runs[0].seconds > 1):
            runs.append(self.measure(workload, inputs, budget))
        return min(runs)

    def beside_peers(self, workload, budget=USUAL_BUDGET):
        """The fastest peer, its seconds, and costate's."""
        inputs, peers = make(workload)
        peers = {peer: run for peer, run in peers.items() if warm_up(run)}
        theirs, ours = [], []
        for _ in range(TURNS):
            theirs += [(seconds(run, budget), peer) for peer, run in peers.items()]
            ours.append(self.measure(workload, inputs, budget).seconds)
            peers = {peer: peers[peer] for time_taken, peer in theirs if time_taken <= 2 * min(theirs)[0]}
            if min(theirs)[0] > 1:
                break
        return *reversed(min(theirs)), min(ours)
