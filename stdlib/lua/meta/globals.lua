---@meta
-- The globals of a costate script, for editors.

costate = require "costate"
matrix = costate.matrix
random = costate.random
expm = costate.expm
expm_frechet = costate.expm_frechet
logm = costate.logm
sqrtm = costate.sqrtm
flow = costate.flow
critical = costate.critical
fit = costate.fit
plot = costate.plot
study = costate.study
