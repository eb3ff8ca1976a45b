-- Critical points of a regularized linear network.
local class = require "costate.class"

return class.module("critical", {
    solve = require("costate.critical.solve").solve,
    trace = require("costate.critical.trace").trace,
})
