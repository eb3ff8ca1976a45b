-- What plot(result) draws for points, atlases, branches and diagrams.
local axes = require "costate.plot.axes"
local check = require "costate.check"
local matrix = require "costate.matrix"
local plot = require "costate.plot"

local figures = {}

local MINIMUM = { color = "blue", dash = "solid", width = 2 }
local SADDLE = { color = "red", dash = "dashed", width = 1 }
local MOST_LABELLED_WIDTH, MOST_DRAWN_ENTRIES = 3, 64
local SUBSCRIPTS = { "₁", "₂", "₃" }

---@param target table
---@param source table
---@return table target with the fields of source that it lacks
local function with_defaults(target, source)
    for name, value in pairs(source) do
        if target[name] == nil then target[name] = value end
    end
    return target
end

---@param p costate.Point
---@param options? costate.AxesOptions
---@return costate.Figure
function figures.point(p, options)
    local d, times, weights = p.net.d, matrix.linspace(0, p.net.T, 101 + math.floor(10 * p.net.T * p.norm)), {}
    for k, t in ipairs(times:tolist()) do weights[k] = p:weights(t) end
    local figure = plot.lines(with_defaults(check.options("plot", options, axes.OPTIONS),
        { xlabel = "t", ylabel = "weights", title = ("λ = %s")
            :format(p.lambda == "0+" and "0⁺" or ("%g"):format(p.lambda)) }))
    for entry = 0, d * d - 1, math.ceil(d * d / MOST_DRAWN_ENTRIES) do
        local i, j = entry // d + 1, entry % d + 1
        figure:add {
            x = times, data = weights, y = function(A) return A(i, j) end,
            label = d <= MOST_LABELLED_WIDTH and "A" .. SUBSCRIPTS[i] .. SUBSCRIPTS[j] or nil,
            width = d > MOST_LABELLED_WIDTH and 0.8 or nil, dash = d > MOST_LABELLED_WIDTH and "solid" or nil,
        }
    end
    return figure
end

---@param atlas costate.Atlas
---@param options? costate.AxesOptions
---@return costate.Figure
function figures.atlas(atlas, options)
    local groups, highest = { {}, {}, {}, {} }, 0
    for _, p in ipairs(atlas.points) do
        table.insert(groups[(p.index == 0 and 1 or 3) + (p.nullity > 0 and 1 or 0)], p)
        highest = math.max(highest, p.index)
    end
    local height, indices = atlas.net.lambda == "0+" and "norm" or "cost", {}
    for index = 0, highest do indices[index + 1] = index end
    local figure = plot.scatter(with_defaults(check.options("plot", options, axes.OPTIONS),
        { xlabel = "Morse index", ylabel = height, xticks = indices, legend = "outside", width = 5.6 }))
    for kind, label in ipairs { "minimum", "family of minima", "saddle", "family of saddles" } do
        if #groups[kind] > 0 then
            figure:add {
                data = groups[kind], x = function(p) return p.index + 1 end, y = height, label = label,
                color = (kind <= 2 and MINIMUM or SADDLE).color, marker = kind % 2 == 1 and "circle" or "open circle",
                size = kind % 2 == 1 and 1 or 1.4,
            }
        end
    end
    return figure
end

---@class costate.BranchFigureOptions: costate.AxesOptions
---@field y? string|fun(p: costate.Point): number "cost", "norm" or a function of a point (default: a panel for each of the first two)

local BRANCH_OPTIONS = with_defaults({
    y = check.that('"cost", "norm" or a function of a point', function(y)
        return y == "cost" or y == "norm" or type(y) == "function"
    end),
}, axes.OPTIONS)

---@param branches costate.Branch[]
---@param y string|function
---@param options table
---@return costate.Figure
local function panel(branches, y, options)
    local figure, events, used = plot.lines(options), { fold = {}, bifurcation = {} }, {}
    -- Minima go last, so that they lie on top.
    for _, style in ipairs { SADDLE, MINIMUM } do
        for _, branch in ipairs(branches) do
            for _, segment in ipairs(rawget(branch, "segments") or {}) do
                if (segment.index == 0) == (style == MINIMUM) then
                    used[style] = true
                    figure:add(with_defaults({ data = segment.points, x = "parameter", y = y }, style))
                end
            end
        end
    end
    for _, branch in ipairs(branches) do
        if not rawget(branch, "segments") then
            figure:add { data = branch.points, x = "parameter", y = y, color = "black" }
        end
        for _, p in ipairs(branch.points) do
            if p.kind then table.insert(events[p.kind], p) end
        end
    end
    if used[MINIMUM] then figure:add(with_defaults({ x = {}, y = {}, label = "minimum" }, MINIMUM)) end
    if used[SADDLE] then figure:add(with_defaults({ x = {}, y = {}, label = "saddle" }, SADDLE)) end
    for _, kind in ipairs { "fold", "bifurcation" } do
        if #events[kind] > 0 then
            figure:add {
                data = events[kind], x = "parameter", y = y, label = kind, line = false, color = "black",
                marker = kind == "fold" and "circle" or "open diamond", size = kind == "fold" and 0.6 or 1.1,
            }
        end
    end
    return figure
end

---@param branches costate.Branch[]
---@param parameter string
---@param given? costate.BranchFigureOptions
---@return costate.Figure
function figures.branches(branches, parameter, given)
    local options = with_defaults(check.options("plot", given, BRANCH_OPTIONS), {
        xlabel = parameter == "lambda" and "λ" or parameter, xscale = parameter == "parameter" and "linear" or "log",
    })
    local y, whole = options.y, { title = options.title, width = options.width, height = options.height }
    options.y = nil
    if y then return panel(branches, y, with_defaults(options, { ylabel = type(y) == "string" and y or nil })) end
    options.title, options.width, options.height = nil, nil, nil
    whole[1] = panel(branches, "norm", with_defaults({ ylabel = "norm of the weights", legend = false }, options))
    whole[2] = panel(branches, "cost", with_defaults({ ylabel = "cost" }, options))
    return plot.grid(whole)
end

return figures
