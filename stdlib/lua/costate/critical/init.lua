-- Critical points of a regularized linear network.
local class = require "costate.class"
local solve = require "costate.critical.solve"

return class.module("critical", {
    solve = solve.solve,
    minimum = require("costate.critical.minimum").minimum,
    trace = require("costate.critical.trace").trace,
    atlas = require("costate.critical.atlas").atlas,
    diagram = require("costate.critical.diagram").diagram,
    nearest = require("costate.critical.nearest").nearest,
})
