-- Every critical point of one problem, under a ceiling.
local check = require "costate.check"
local class = require "costate.class"
local minimum = require "costate.critical.minimum"
local native = require "costate.native.search"
local parallel = require "costate.parallel"
local point = require "costate.critical.point"
local progress = require "costate.progress"
local solve = require "costate.critical.solve"
local stability = require "costate.critical.stability"
local tables = require "costate.critical.tables"
local text = require "costate.text"

local atlas = {}

local WHERE, LARGEST_WIDTH, USUAL_MOST_POINTS = "critical.atlas", 16, 2000

---The critical points that a search found. It is evidence, never a proof that there are no others.
---@class costate.Atlas
---@field points costate.Point[] cheapest first, and at λ = "0+" by norm; one for each connected family
---@field minima costate.Point[] those of index 0
---@field signed_count? integer the sum of (−1)^index over the isolated points, which is 1 for a whole list; nil if a family's weight is not known
---@field incomplete boolean whether the count shows that points are missing or lie over the ceiling
---@field note string what the count says, in words
---@field max_cost? number the ceiling; at λ = "0+" there is none
---@field max_norm? number the ceiling on the norm, if there is one
---@field net costate.Problem
local Atlas = {}
local metatable = class.new("atlas", Atlas,
    { signed_count = class.optional, max_cost = class.optional, max_norm = class.optional })

---@class costate.AtlasOptions
---@field max_cost? number the ceiling (default: the least cost plus that of about two more turns at d = 2, or one above)
---@field max_norm? number a ceiling on the norm of C instead, or as well; the only kind at λ = "0+"
---@field effort? number how long the search must find nothing new before it stops (default 1)
---@field max_points? integer more points than this are an error (default 2000)
---@field seed? integer (default 1)
---@field jobs? integer workers, which do not change the result (default: every core)

atlas.OPTIONS = {
    max_cost = check.positive,
    max_norm = check.positive,
    effort = check.that("a positive number up to 1e6",
        function(x) return type(x) == "number" and x > 0 and x <= 1e6 end),
    max_points = check.count,
    seed = check.integer,
    jobs = check.count,
}

---How much of |TC|² the default ceiling allows on top of the minimum's. Points multiply quickly with d.
---@param d integer
---@return number
function atlas.usual_allowance(d)
    return d <= 2 and 420 or d == 3 and 100 or d == 4 and 50 or 25
end

---@param where string
---@param net any
---@return costate.Problem
function atlas.check_problem(where, net)
    solve.check_problem(where, net)
    if net.d > LARGEST_WIDTH then
        check.fail("%s: d is %d, past the limit of %d; critical.minimum has none", where, net.d, LARGEST_WIDTH)
    end
    return net
end

---The points under the ceilings, cheapest first, without their stability.
---@param where string
---@param net costate.Problem
---@param known costate.Point[] at least one
---@param options table with max_cost or max_norm
---@return costate.Point[]
function atlas.search(where, net, known, options)
    local bar <close> = progress.new("atlas: points")
    local guesses = {}
    for position, p in ipairs(known) do guesses[position] = p.C end
    local noise_cost = net.d * net.noise ^ 2 / 2
    local most = options.max_points or USUAL_MOST_POINTS
    local found, overflowed = native.atlas(net, guesses, {
        max_merit = options.max_cost and math.max(options.max_cost - noise_cost, 0) * net.T / net.lambda,
        max_norm = options.max_norm and options.max_norm * net.T,
        effort = options.effort, max_points = most, seed = options.seed, jobs = options.jobs,
    }, bar.update)
    if overflowed then
        check.fail("%s: there are more than %d critical points at lambda = %s; lower the ceiling, or raise max_points",
            where, most, net.lambda)
    end
    local points = {}
    for order, fields in ipairs(found) do
        local p = point.new(fields, net)
        fields._rank = net.lambda == "0+" and p.norm or p.cost
        fields._order = order
        if p.cost <= (options.max_cost or math.huge) and p.norm <= (options.max_norm or math.huge) then
            table.insert(points, p)
        end
    end
    table.sort(points, function(a, b)
        if a._rank ~= b._rank then return a._rank < b._rank end
        return a._order < b._order
    end)
    return points
end

---@param points costate.Point[]
---@param jobs? integer
local function analyze(points, jobs)
    -- A fork costs more than a few small eigenproblems.
    if #points > 0 and #points * points[1].net.d ^ 4 < 500 then jobs = 1 end
    local results = parallel.map(#points, function(position)
        local result = points[position]:stability()
        return { index = result.index, nullity = result.nullity, eigenvalues = result.eigenvalues }
    end, { label = "atlas: stability", jobs = jobs })
    for position, p in ipairs(points) do rawset(p, "_stability", stability.new(p, results[position])) end
end

---Morse theory: over all critical points, (−1)^index times the Euler characteristic adds up to 1.
---@param net costate.Problem
---@param points costate.Point[]
---@return integer? count
---@return string note
local function signed_count(net, points)
    if net.lambda == "0+" then return nil, "There is no signed count at lambda = 0+, where the list never ends." end
    local count = 0
    for _, p in ipairs(points) do
        if p.nullity == 0 then
            count = count + (p.index % 2 == 0 and 1 or -1)
        elseif p.nullity > 1 or rawget(p, "_dimension") ~= 1 then
            return nil, "The signed count is withheld: a degenerate point or a family of two or more dimensions "
                .. "has no known weight."
        end
    end
    if count == 1 then
        return 1, "The signed count is 1, as it is for a whole list. That is no proof that none is missing."
    end
    return count, ("The signed count is %d, not 1: critical points are missing, or lie over the ceiling."):format(count)
end

---Every critical point under a ceiling on the cost, cheapest first, with its stability.
---```lua
---local found = critical.atlas(flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.1 })
---print(found, #found.minima)
---```
---@param net costate.Problem
---@param options? costate.AtlasOptions
---@return costate.Atlas
function atlas.atlas(net, options)
    atlas.check_problem(WHERE, net)
    options = check.options(WHERE, options, atlas.OPTIONS)
    if net.lambda == 0 then
        check.fail('%s: at lambda = 0 every path that ends at R is critical, so there is no list; try "0+"', WHERE)
    elseif net.lambda == "0+" and options.max_cost then
        check.fail('%s: at lambda = "0+" all critical points cost the same; give max_norm instead of max_cost', WHERE)
    end
    local lowest = minimum.search(WHERE, net, { seed = options.seed, starts = 8 })
    if not (options.max_cost or options.max_norm) then
        local allowance = atlas.usual_allowance(net.d) / net.T ^ 2
        if net.lambda == "0+" then
            options.max_norm = math.sqrt(lowest.norm ^ 2 + allowance)
        else
            options.max_cost = lowest.cost + net.lambda * net.T / 2 * allowance
        end
    end

    local points = atlas.search(WHERE, net, { lowest }, options)
    if #points == 0 then
        check.fail("%s: no point is under the ceiling; the cheapest has cost %.10g and norm %g", WHERE, lowest.cost,
            lowest.norm)
    end
    analyze(points, options.jobs)
    local count, note = signed_count(net, points)
    if count and count ~= 1 then
        options.effort, options.seed = 3 * (options.effort or 1), (options.seed or 1) ~ 0x5bd1e995
        points = atlas.search(WHERE, net, points, options)
        analyze(points, options.jobs)
        count, note = signed_count(net, points)
    end
    local incomplete = count ~= nil and count ~= 1
    if incomplete then check.warn("%s: %s", WHERE, note) end

    local minima = {}
    for _, p in ipairs(points) do
        if p.index == 0 then table.insert(minima, p) end
    end
    return setmetatable({
        net = net, points = points, minima = minima, signed_count = count, incomplete = incomplete, note = note,
        max_cost = options.max_cost, max_norm = options.max_norm,
    }, metatable)
end

---Writes a CSV file with a row for each point: its cost, norm, index, nullity and entries.
---```lua
---critical.atlas(flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.1 }):save("atlas.csv")
---```
---@param path string
---@return string path
function Atlas:save(path)
    return tables.save(path, check.instance(metatable, WHERE)("save", "self", self).net.d, { self })
end

---Draws the cost of each point against its Morse index.
---@private
---@param options? costate.AxesOptions
---@return costate.Figure
function Atlas:figure(options)
    return require("costate.critical.figures").atlas(self, options)
end

---@private
---@return string
function Atlas:describe()
    local ceilings = {}
    for _, name in ipairs { "cost", "norm" } do
        local ceiling = self["max_" .. name]
        if ceiling then table.insert(ceilings, ("%s up to %s"):format(name, text.number(ceiling))) end
    end
    local rows = { { "", "cost", "norm", "index", "nullity", "weights", "kind" } }
    for _, position in ipairs(text.elide(#self.points, 60)) do
        local p = self.points[position or 1]
        table.insert(rows, not position and { "⋮" } or {
            position, text.number(p.cost, 10), p.norm, p.index, p.nullity, p.constant and "constant" or "varying",
            p.index == 0 and "minimum" or "saddle",
        })
    end
    return ("atlas at lambda = %s, %s: %d found, %d of them minima\n%s\n%s"):format(
        self.net.lambda, table.concat(ceilings, " and "), #self.points, #self.minima, text.align(rows), self.note)
end

return atlas
