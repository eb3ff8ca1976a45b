-- The public interface: globals in the costate program, and fields of this module in any Lua 5.4.
local matfun = require "costate.native.matfun"
local system = require "costate.native.system"

local costate = {
    version = "0.1.0",
    now = system.now,
    machine = system.machine,
    matrix = require "costate.matrix",
    random = require "costate.random",
    expm = matfun.expm,
    expm_frechet = matfun.expm_frechet,
    logm = require("costate.matfun").logm,
    sqrtm = require("costate.matfun").sqrtm,
    flow = require "costate.flow",
    critical = require "costate.critical",
    fit = require "costate.fit",
    plot = require "costate.plot",
    study = require "costate.study",
}

local GLOBALS = {
    "matrix", "random", "expm", "expm_frechet", "logm", "sqrtm", "flow", "critical", "fit", "plot", "study", "help",
}

---Prints what a function takes and returns, what a module holds, or a result's fields and methods. With no topic it
---lists the modules.
---```lua
---help(critical.atlas)
---help "Problem:with"
---help(flow.problem { R = 2, lambda = 0.05 })
---```
---@param ... any the topic: a function, module or result, or the name of one, of an option or of a field
function costate.help(...)
    require "costate.help"(...)
end

---Copies `costate`, `matrix`, `expm` and the other public names into a table, such as `_G`.
---```lua
---local names = costate.import({})
---print(names.matrix.eye(2))
---```
---@param target table
---@return table target
function costate.import(target)
    require("costate.check").table("costate.import", "target", target).costate = costate
    for _, name in ipairs(GLOBALS) do
        target[name] = rawget(costate, name)
    end
    return target
end

return require("costate.class").module("costate", costate)
