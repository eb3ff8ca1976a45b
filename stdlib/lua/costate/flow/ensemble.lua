-- Many training runs on every core, and where they ended.
local check = require "costate.check"
local class = require "costate.class"
local model = require "costate.flow.model"
local parallel = require "costate.parallel"
local problem = require "costate.flow.problem"
local random = require "costate.random"
local text = require "costate.text"
local train = require "costate.flow.train"

local ensemble = {}

local WHERE, USUAL_RUNS, MOST_SHOWN = "flow.ensemble", 100, 20
-- Mirror images and the members of a family share their cost and norm.
local SAME_COST, SAME_NORM = 1e-7, 1e-4

---The runs that were approaching one critical point, or its family or mirror images.
---@class costate.Outcome
---@field point costate.Point|costate.Network the critical point, or the polished network if that is not linear
---@field cost number
---@field count integer
---@field share number of all runs
---@field runs integer[] their numbers

---Many training runs of one problem, and where they ended.
---@class costate.Ensemble
---@field runs costate.Network[]
---@field costs number[] the last cost of each run
---@field outcomes costate.Outcome[] cheapest first
---@field net costate.Problem
---@field package _jobs? integer
local Ensemble = {}

---@param self costate.Ensemble
---@return costate.Outcome[]
local function find_outcomes(self)
    local nearest, outcomes = require "costate.critical.nearest", {}
    local points = parallel.map(#self.runs, function(k)
        local run = self.runs[k]
        return model.is_linear(run._model) and (nearest.nearest(self.net, run)) or run:polish()
    end, { label = "outcomes", jobs = self._jobs })
    for k, p in ipairs(points) do
        local outcome
        for _, known in ipairs(outcomes) do
            if math.abs(known.cost - p.cost) <= SAME_COST * p.cost + 1e-20
                and math.abs(known.point.norm - p.norm) <= SAME_NORM * p.norm + 1e-10 then
                outcome = known
            end
        end
        if not outcome then
            outcome = { point = p, cost = p.cost, runs = {} }
            table.insert(outcomes, outcome)
        end
        table.insert(outcome.runs, k)
        outcome.count, outcome.share = #outcome.runs, #outcome.runs / #points
    end
    table.sort(outcomes, function(a, b) return a.cost < b.cost or (a.cost == b.cost and a.runs[1] < b.runs[1]) end)
    return outcomes
end

local metatable = class.new("ensemble", Ensemble, { outcomes = find_outcomes })

---@class costate.EnsembleOptions: costate.TrainOptions
---@field runs? integer (default 100, or the number of starts)
---@field starts? costate.Weights[]|(fun(rng: costate.Random, run: integer): costate.Weights) one for each run
---@field jobs? integer workers, which do not change the result (default: every core)

local OPTIONS = {
    runs = check.count,
    starts = check.that("a list of weights, or a function of a random stream", function(value)
        return type(value) == "function" or (type(value) == "table" and not getmetatable(value) and #value > 0)
    end),
    jobs = check.count,
}
check.merge(OPTIONS, train.OPTIONS)

---@param net costate.Problem
---@param given? costate.EnsembleOptions
---@return costate.Ensemble
function ensemble.ensemble(net, given)
    problem.check(WHERE, "net", net)
    local options = check.options(WHERE, given, OPTIONS)
    train.settle(WHERE, net, options)
    local starts, listed = options.starts, type(options.starts) == "table"
    if starts and options.start ~= nil then check.fail("%s: give start or starts, not both", WHERE) end
    local count = options.runs or (listed and #starts or USUAL_RUNS)
    if listed and count ~= #starts then check.fail("%s: runs is %d, but there are %d starts", WHERE, count, #starts) end
    local root, costs = random.new(options.seed or 1), {}
    local runs = parallel.map(count, function(k)
        local rng = root:split(k)
        if starts then
            options.start = listed and starts[k] or starts(rng, k)
                or check.fail("%s: starts returned no weights", WHERE)
        end
        local run = train.run(WHERE, net, options, rng:split(0x7fffffff))
        -- What all runs share is not sent back with each.
        run.net, run._whole = nil, options.sampler and run._whole or nil
        return run
    end, { label = WHERE, jobs = options.jobs })
    local wholes = {}
    for k, run in ipairs(runs) do
        local of = run._model
        if not options.sampler then
            local kind = ("%s %s %d"):format(of.activation, of.bias, of.samples)
            wholes[kind] = wholes[kind] or require("costate.flow.samples").whole(WHERE, net, of)
            run._whole = wholes[kind]
        end
        run.net, costs[k] = net, run.cost
    end
    return setmetatable({ net = net, runs = runs, costs = costs, _jobs = options.jobs }, metatable)
end

---@private
---@return string
function Ensemble:describe()
    local rows = { { "cost", "norm", "index", "runs", "share" } }
    for _, k in ipairs(text.elide(#self.outcomes, MOST_SHOWN)) do
        local outcome = k and self.outcomes[k]
        table.insert(rows, outcome and {
            outcome.cost, outcome.point.norm, outcome.point:stability().index, outcome.count,
            ("%.1f%%"):format(100 * outcome.share),
        } or { "…" })
    end
    return ("ensemble of %d runs, by the critical point nearest to each\n%s"):format(#self.runs, text.align(rows))
end

---@private
---@param options? costate.AxesOptions
---@return costate.Figure
function Ensemble:figure(options)
    return require("costate.flow.figures").ensemble(self, options)
end

return ensemble
