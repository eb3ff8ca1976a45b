"""Prints the tables of docs/benchmarks.md:  compare.py COSTATE MODULE [PREFIX...]

Each file in targets/ lists the workloads of one kind of table. A prefix picks workloads by name, or the tables `growth`
and `cliffs`.
"""
import collections
import math
import pathlib
import re
import sys

from timing import Bench

TARGETS = pathlib.Path(__file__).with_name("targets")
# Ten times the size falls out of a cache or two, so a power may be over by this much: a factor of 2.
SPARE_POWER = 0.3
LARGEST_STEP = 2


def expand(pattern):
    """Braces, as in a shell."""
    braces = re.search(r"\{(.*?)\}", pattern)
    if not braces:
        return [pattern]
    first, is_range, last = braces[1].partition("..")
    choices = range(int(first), int(last) + 1) if is_range else braces[1].split(",")
    return [name for choice in choices for name in expand(pattern.replace(braces[0], str(choice), 1))]


def read(name):
    return [line for line in (TARGETS / f"{name}.txt").read_text().splitlines() if line and line[0] != "#"]


def spell(time):
    unit, scale = next((u for u in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)) if time >= u[1]), ("ns", 1e-9))
    return f"{time / scale:.3g} {unit}" if time / scale < 999 else f"{time / scale:.0f} {unit}"


def judged(text, met):
    return text if met else f"**{text}**"


def spell_ratio(ratio, target):
    return judged(f"{ratio:.0f}×" if ratio >= 99.5 else f"{ratio:#.3g}×", ratio >= float(target))


class Table:
    """Prints its heading with its first row, so that an empty table prints nothing."""

    def __init__(self, title, *columns):
        self.heading = f"\n## {title}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}\n"

    def add(self, *cells):
        print(f"{self.heading}| {' | '.join(cells)} |", flush=True)
        self.heading = ""


def ratios(bench, wanted):
    for line in read("ratios"):
        if line[0] == "[":
            table = Table(line[1:-1], "Workload", "Fastest peer", "costate", "Ratio", "Target")
            continue
        pattern, target = line.split()
        for workload in filter(wanted, expand(pattern)):
            if target[0] == "<":
                ours, limit = bench.alone(workload).seconds, float(target[1:])
                table.add(workload, "", judged(spell(ours), ours < limit), "", f"under {spell(limit)}")
            else:
                peer, theirs, ours = bench.beside_peers(workload)
                table.add(workload, f"{peer} {spell(theirs)}", spell(ours), spell_ratio(theirs / ours, target), target)


def matrices(bench, wanted):
    (_, *sizes), *rows = (line.split() for line in read("matrices"))
    table = Table("Matrices", "n", *sizes)

    def cell(workload, target):
        if target == "-" or not wanted(workload):
            return ""
        _, theirs, ours = bench.beside_peers(workload, budget=0.03)
        return f"{spell(ours)}, {spell_ratio(theirs / ours, target)}"

    for operation, *targets in rows:
        cells = [cell(f"matrix-{operation}-{size}", target) for size, target in zip(sizes, targets)]
        if any(cells):
            table.add(operation, *cells)


def growth(bench, wanted):
    table = Table("Growth", "Workload", "Time", "Power", "Needs", "Memory", "Power", "Needs")

    def power(small, large, needed):
        found = math.log10(large / small)
        return judged(f"{found:z.1f}", found <= float(needed) + SPARE_POWER), needed

    for pattern, time_power, memory_power in map(str.split, read("growth")):
        if wanted(f"growth-{pattern}"):
            small, large = map(bench.alone, expand(pattern))
            table.add(pattern, f"{spell(small.seconds)}, {spell(large.seconds)}",
                      *power(small.seconds, large.seconds, time_power),
                      f"{small.megabytes:.0f} MB, {large.megabytes:.0f} MB",
                      *power(small.megabytes, large.megabytes, memory_power))


def cliffs(bench, wanted):
    table = Table("Cliffs", "Workload", "Worst step", "Times", "Factor")
    for pattern, power in map(str.split, read("cliffs")):
        if not wanted(f"cliffs-{pattern}"):
            continue
        names, first = expand(pattern), int(re.search(r"\{(\d+)", pattern)[1])
        times, repeats = [bench.alone(name, budget=0.004, turns=1).seconds for name in names], collections.Counter()

        def factor(k):
            return max(times[k + 1] / times[k] / (1 + 1 / (first + k)) ** int(power), times[k] / times[k + 1])

        # Among so many steps, the worst at first is usually noise. It stands only once it has been timed again.
        while repeats[worst := max(range(len(names) - 1), key=factor)] < 2:
            repeats[worst] += 1
            for k in (worst, worst + 1):
                times[k] = min(times[k], bench.alone(names[k], budget=0.004).seconds)
        table.add(pattern, f"{first + worst} to {first + worst + 1}", f"{spell(times[worst])}, {spell(times[worst + 1])}",
                  judged(f"{factor(worst):.2f}", factor(worst) <= LARGEST_STEP))


if __name__ == "__main__":
    costate, module, *prefixes = sys.argv[1:]
    for print_tables in (ratios, matrices, growth, cliffs):
        print_tables(Bench(costate, module), lambda name: name.startswith(tuple(prefixes) or ""))
