-- What turns a script into a study. In a plain script these work too, but nothing is kept.
local check = require "costate.check"
local class = require "costate.class"
local state = require "costate.study.state"

---@class costate.study
local study = {}

---@param where string
local function refuse_in_case(where)
    if state.in_case then
        check.fail("%s cannot be called inside a case of a sweep; return the value from the case instead", where)
    end
end

---Declares the study's parameters with their defaults, in one call. `costate run --set NAME=VALUE` changes them.
---One named `seed` seeds every sweep, and under `costate run` also `math.random` and unseeded streams.
---```lua
---local params = study.params { lambda = 0.05, widths = { 2, 4 }, seed = 1 }
---print(params.lambda)
---```
---@generic T: table
---@param defaults T numbers, strings, booleans, matrices and lists, by name
---@return T params in which a misspelt name is an error
function study.params(defaults)
    refuse_in_case("study.params")
    local values = {}
    for name, value in next, check.table("study.params", "the defaults", defaults) do
        if type(name) ~= "string" or not name:find("^[%a_\128-\255][%w_\128-\255]*$") then
            check.mismatch("study.params", "each key", "a name such as lambda", name)
        end
        require("costate.study.value").plain("study.params", name, value)
        values[name] = value
    end
    if state.session then values = state.session:parameters(values) end
    if math.type(values.seed) then
        state.seed = check.integer("study.params", "seed", values.seed)
        if state.session then math.randomseed(state.seed) end
    end
    return class.module("the study's parameter table", values)
end

---`costate verify` accepts a number x in place of x₀ if |x − x₀| ≤ max(absolute, relative · |x₀|).
---@class costate.RecordOptions
---@field tolerance? number sets both of the others; 0 asks for the same bits
---@field relative? number (default 1e-8; whole numbers must be equal)
---@field absolute? number (default 1e-12, and in a matrix that share of its largest entry if that is more)
---@field compare? boolean false for a value that no rerun repeats, such as a time (default true)

---@class costate.Record
---@field value any as costate.study.value makes it
---@field relative? number
---@field absolute? number
---@field compare? boolean

local RECORD_OPTIONS = {
    tolerance = check.nonnegative, relative = check.nonnegative, absolute = check.nonnegative, compare = check.boolean,
}

---Names a result, which `costate run` saves and `costate verify` compares. It keeps the value as it is now.
---```lua
---local p = critical.solve(flow.problem { R = 2, lambda = 0.05 })
---study.record("cost", p.cost, { tolerance = 1e-9 })
---study.record("minimum", p)
---```
---@generic T
---@param name string used once in a study
---@param value T a number, string, boolean, matrix, result such as a critical point, or a table of them
---@param options? costate.RecordOptions
---@return T value
function study.record(name, value, options)
    refuse_in_case("study.record")
    check.that("a string that is not empty", function(x) return type(x) == "string" and x ~= "" end)(
        "study.record", "name", name)
    local given = check.options("study.record", options, RECORD_OPTIONS)
    local record = {
        value = require("costate.study.value").plain("study.record", name, value),
        relative = given.relative or given.tolerance,
        absolute = given.absolute or given.tolerance,
        compare = given.compare,
    }
    if state.session then state.session:record(name, record, require("costate.study.rows").parameters(value)) end
    return value
end

---Adds Markdown to the report. A first note that starts with `# ` gives the report its title.
---```lua
---study.note "The fold moves **left** as the network gets deeper."
---```
---@param markdown string
function study.note(markdown)
    refuse_in_case("study.note")
    check.string("study.note", "the note", markdown)
    if state.session then state.session:note(markdown) end
end

---@class costate.SweepOptions
---@field name? string of its table and its progress line (default "sweep-1", "sweep-2", …)
---@field seed? integer (default: the study's, with other streams for each sweep)
---@field jobs? integer worker processes (default: `--jobs`, or every core)

---Runs a function for each case, on every core. Each case starts from the variables as they are now, and only what
---it returns comes back. A case that fails is reported and left out, and the run then exits with 1.
---```lua
---local rows = study.sweep({ lambda = { 0.01, 0.1 }, trial = { 1, 2, 3 } }, function(case, rng)
---    local R = expm(0.5 * rng:normal(2, 2))
---    return { cost = critical.solve(flow.problem { R = R, lambda = case.lambda }).cost }
---end)
---print(rows:mean("lambda"))
---```
---@param cases table a grid, with a list or vector of values for each name; or a list of cases
---@param work fun(case: table, rng: costate.Random): any returns named values; any other result is named `value`
---@param options? costate.SweepOptions
---@return costate.SweepRows rows one for each case, in order, with its parameters and its results
function study.sweep(cases, work, options)
    return require("costate.study.sweep")(cases, work, options)
end

return class.module("study", study)
