---@meta
-- The globals of a costate script, for editors. `help` describes each module with its comment here.

---The whole library as one table, which is also what `require "costate"` returns. `costate.version` is its version.
costate = require "costate"

---Real matrices: building them, linear algebra, statistics and files.
matrix = costate.matrix

---Seeded streams of random numbers and matrices.
random = costate.random

expm = costate.expm
expm_frechet = costate.expm_frechet
logm = costate.logm
sqrtm = costate.sqrtm

---Learning problems, their Hamiltonian flow, and training.
flow = costate.flow

---Critical points of a regularized linear network: one, all, or along λ.
critical = costate.critical

---Regularized fits of a connectivity matrix to data.
fit = costate.fit

---Figures, as PNG, SVG or PDF.
plot = costate.plot

---Parameters, sweeps and records, for a script that others rerun.
study = costate.study

help = costate.help
