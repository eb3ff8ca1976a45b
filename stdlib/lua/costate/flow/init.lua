-- Problems, their Hamiltonian flow, and training.
local class = require "costate.class"
local problem = require "costate.flow.problem"

return class.module("flow", { problem = problem.new })
