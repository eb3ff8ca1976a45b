-- All the branches of a problem over a range of λ.
local atlas = require "costate.critical.atlas"
local check = require "costate.check"
local class = require "costate.class"
local families = require "costate.critical.family"
local minimum = require "costate.critical.minimum"
local progress = require "costate.progress"
local switch = require "costate.critical.switch"
local tables = require "costate.critical.tables"
local text = require "costate.text"
local trace = require "costate.critical.trace"

local diagram = {}

local WHERE = "critical.diagram"
-- A closed branch that lies wholly between two searches, and meets no other, is not found.
local SEARCHES_PER_DECADE, INNER_EFFORT = 8, 0.3

---The branches that searches along a range of λ found, with those that leave their bifurcations.
---@class costate.Diagram
---@field branches costate.Branch[] the one with the cheapest point first
---@field folds costate.Point[] of all branches, by rising λ
---@field bifurcations costate.Point[] likewise, each once
---@field lambda number[] the range
---@field max_cost? number
---@field max_norm? number
---@field net costate.Problem
local Diagram = {}
local metatable = class.new("diagram", Diagram, { max_cost = class.optional, max_norm = class.optional })
local check_self = check.instance(metatable, WHERE)

---@class costate.DiagramOptions: costate.AtlasOptions
---@field lambda number[] the range {low, high}
---@field max_norm? number a ceiling on the norm of C (default: the minimum's plus about two more turns at d = 2, or one above)
---@field max_cost? number a ceiling on the cost instead, or as well
---@field step? number the longest step, as in critical.trace (default 0.15 at d = 2)

local OPTIONS = { lambda = families.check_positive_range, step = check.positive }
check.merge(OPTIONS, atlas.OPTIONS)

---@param branches costate.Branch[]
---@param lambda number
---@return costate.Point[]
local function points_at(branches, lambda)
    local points = {}
    for _, branch in ipairs(branches) do
        for _, p in ipairs(branch:at(lambda)) do table.insert(points, p) end
    end
    return points
end

---@param branches costate.Branch[]
---@param field "folds"|"bifurcations"
---@return costate.Point[]
local function events(branches, field)
    local list = {}
    for _, branch in ipairs(branches) do
        for _, p in ipairs(branch[field]) do
            local position, repeated = 1, false
            for _, other in ipairs(list) do
                if other.lambda <= p.lambda then position = position + 1 end
                repeated = repeated or (field == "bifurcations" and p:is_same(other, 1e-4))
            end
            if not repeated then table.insert(list, position, p) end
        end
    end
    return list
end

---Adds a branch, and then all that are linked to it by bifurcations.
---@param branches costate.Branch[]
---@param first costate.Branch
---@param family costate.Family
---@param settings table
local function add_linked(branches, first, family, settings)
    table.insert(branches, first)
    local position = #branches
    while branches[position] do
        for _, at in ipairs(branches[position].bifurcations) do
            for _, branch in ipairs(switch.from(family, at, settings, branches)) do table.insert(branches, branch) end
        end
        position = position + 1
    end
end

---@param branches costate.Branch[]
local function sort_by_cost(branches)
    local keys = {}
    for order, branch in ipairs(branches) do
        keys[branch] = { math.huge, order }
        for _, p in ipairs(branch.points) do keys[branch][1] = math.min(keys[branch][1], p.cost) end
    end
    table.sort(branches, function(a, b)
        local key = keys[a][1] ~= keys[b][1] and 1 or 2
        return keys[a][key] < keys[b][key]
    end)
end

---Every branch of critical points over a range of λ, under a ceiling. The problem's own λ plays no part.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 1 }
---local diagram = critical.diagram(net, { lambda = { 0.05, 1 } })
---print(diagram)
---plot(diagram):save("diagram.png")
---```
---@param net costate.Problem
---@param options costate.DiagramOptions
---@return costate.Diagram
function diagram.diagram(net, options)
    require("costate.flow.problem").check(WHERE, "net", net)
    options = check.options(WHERE, options, OPTIONS)
    local range = options.lambda
    if not range then check.fail("%s: give lambda = {low, high}", WHERE) end
    local family = families.new(atlas.check_problem(WHERE, net:with { lambda = range[1] }), "lambda", range)
    if not (options.max_cost or options.max_norm) then
        local lowest = minimum.search(WHERE, family.net, { seed = options.seed })
        options.max_norm = math.sqrt(lowest.norm ^ 2 + atlas.usual_allowance(net.d) / net.T ^ 2)
    end
    local settings, branches = trace.settings(net, options), {}

    local bar <close> = progress.new("diagram: searches")
    local intervals = math.ceil(SEARCHES_PER_DECADE * math.log(range[2] / range[1], 10))
    local effort = options.effort or 1
    for search = 0, intervals do
        -- Most branches cross many of the inner searches, so each can be light.
        options.effort = search < intervals and INNER_EFFORT * effort or effort
        local lambda = family:parameter(family.high + (family.low - family.high) * search / intervals)
        if search == intervals then lambda = range[1] end
        local here = family:problem(lambda)
        local known = points_at(branches, lambda)
        table.insert(known, minimum.search(WHERE, here, { seed = options.seed, starts = 8 }))
        for _, p in ipairs(atlas.search(WHERE, here, known, options)) do
            p.parameter = lambda
            if not switch.is_known(branches, p) then
                add_linked(branches, trace.through(family, p, lambda, settings), family, settings)
            end
            if bar.update then bar.update(search, intervals + 1, #branches .. " branches") end
        end
    end
    sort_by_cost(branches)
    return setmetatable({
        net = net, lambda = range, branches = branches, max_cost = options.max_cost, max_norm = options.max_norm,
        folds = events(branches, "folds"), bifurcations = events(branches, "bifurcations"),
    }, metatable)
end

---The points of every branch at exactly this λ, cheapest first.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 1 }
---print(#critical.diagram(net, { lambda = { 0.1, 1 } }):at(0.12))
---```
---@param lambda number
---@return costate.Point[]
function Diagram:at(lambda)
    local points = points_at(check_self("at", "self", self).branches, lambda)
    table.sort(points, function(a, b) return a.cost < b.cost end)
    return points
end

---Writes a CSV file with a row for each point of each branch.
---```lua
---local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 1 }
---critical.diagram(net, { lambda = { 0.1, 1 } }):save("diagram.csv")
---```
---@param path string
---@return string path
function Diagram:save(path)
    check_self("save", "self", self)
    return tables.save(path, self.net.d, self.branches, { numbered = true, parameter = "lambda" })
end

---Draws the norm and the cost of every branch: minima solid, and saddles dashed.
---@private
---@param options? costate.BranchFigureOptions
---@return costate.Figure
function Diagram:figure(options)
    return require("costate.critical.figures").branches(self.branches, "lambda", options)
end

---@param number integer
---@param branch costate.Branch
---@return any[]
local function summary(number, branch)
    local low, high, cost, indices = math.huge, 0, math.huge, {}
    for _, p in ipairs(branch.points) do
        low, high, cost = math.min(low, p.parameter), math.max(high, p.parameter), math.min(cost, p.cost)
    end
    for position, segment in ipairs(branch.segments) do indices[position] = segment.index end
    local nullity = branch.segments[1].nullity
    return { number, low, high, cost, #branch.folds, #branch.bifurcations, nullity, table.concat(indices, " ") }
end

---@private
---@return string
function Diagram:describe()
    local rows = { { "branch", "lambda from", "to", "least cost", "folds", "bifurcations", "nullity",
        "index along it" } }
    for _, number in ipairs(text.elide(#self.branches, 60)) do
        table.insert(rows, number and summary(number, self.branches[number]) or { "⋮" })
    end
    local ceiling = self.max_norm and "norm up to " .. text.number(self.max_norm)
        or "cost up to " .. text.number(self.max_cost)
    return ("diagram for lambda from %g to %g, %s: %d branches, %d folds, %d bifurcations\n%s"):format(self.lambda[1],
        self.lambda[2], ceiling, #self.branches, #self.folds, #self.bifurcations, text.align(rows))
end

return diagram
