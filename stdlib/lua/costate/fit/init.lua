-- Regularized fits of a connectivity matrix to the similarities of inputs and outputs.
local class = require "costate.class"
local solve = require "costate.fit.solve"

return class.module("fit", {
    load = require("costate.fit.load").load,
    closed_form = solve.closed_form,
    gram = solve.gram,
    identity = solve.identity,
    path = require("costate.fit.path").path,
    cross_validate = require("costate.fit.cross_validate").cross_validate,
})
