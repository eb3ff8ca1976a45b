-- What plot(result) draws for trajectories, orbits, networks and ensembles.
local axes = require "costate.plot.axes"
local check = require "costate.check"
local plot = require "costate.plot"

local figures = {}

local MOST_LABELLED, MOST_DRAWN = 9, 64
local SUBSCRIPTS = { "₁", "₂", "₃", "₄", "₅", "₆", "₇", "₈", "₉" }

---@param options? costate.AxesOptions
---@param defaults table
---@return costate.Figure
local function new_axes(options, defaults)
    return plot.lines(check.merge(defaults, check.options("plot", options, axes.OPTIONS)))
end

---One line for each entry of a list of matrices.
---@param options? costate.AxesOptions
---@param ylabel string
---@param symbol string
---@param t costate.Matrix
---@param list costate.Matrix[]
---@return costate.Figure
local function entries(options, ylabel, symbol, t, list)
    local rows, cols, figure = list[1].rows, list[1].cols, new_axes(options, { xlabel = "t", ylabel = ylabel })
    local few = rows * cols <= MOST_LABELLED
    for entry = 0, rows * cols - 1, math.ceil(rows * cols / MOST_DRAWN) do
        local i, j = entry // cols + 1, entry % cols + 1
        local series = { x = t, data = list, y = function(A) return A(i, j) end }
        if few then
            series.label = symbol .. SUBSCRIPTS[i] .. (cols > 1 and SUBSCRIPTS[j] or "")
        else
            series.width, series.dash = 0.8, "solid"
        end
        figure:add(series)
    end
    return figure
end

---@param histories costate.TrainingRecord[][]
---@param options? costate.AxesOptions
---@return costate.Figure
local function costs(histories, options)
    local low, high = math.huge, 0
    for _, records in ipairs(histories) do
        for _, record in ipairs(records) do low, high = math.min(low, record.cost), math.max(high, record.cost) end
    end
    local spans_decades = low > 0 and high > 10 * low
    return new_axes(options, { xlabel = "step", ylabel = "cost J", yscale = spans_decades and "log" or nil })
end

---@param trajectory costate.Trajectory
---@param options? costate.AxesOptions
---@return costate.Figure
function figures.trajectory(trajectory, options)
    return plot.grid {
        entries(options, "state", "X", trajectory.t, trajectory.X),
        entries(options, "costate", "Y", trajectory.t, trajectory.Y),
    }
end

---@param orbit costate.Orbit
---@param options? costate.AxesOptions
---@return costate.Figure
function figures.orbit(orbit, options)
    return entries(options, "weights", "A", orbit.t, orbit.A)
end

---@param network costate.Network
---@param options? costate.AxesOptions
---@return costate.Figure
function figures.network(network, options)
    return plot.grid {
        costs({ network.history }, options):add { data = network.history, x = "step", y = "cost" },
        entries(nil, "weights", "A", network.t, network.weights),
    }
end

---@param ensemble costate.Ensemble
---@param options? costate.AxesOptions
---@return costate.Figure
function figures.ensemble(ensemble, options)
    local histories = {}
    for k, run in ipairs(ensemble.runs) do histories[k] = run.history end
    local figure, stride = costs(histories, options), math.ceil(#histories / MOST_DRAWN)
    for number, outcome in ipairs(ensemble.outcomes) do
        local label = number < MOST_LABELLED and ("J = %.4g: %.0f%%"):format(outcome.cost, 100 * outcome.share)
        for i = 1, outcome.count, stride do
            figure:add {
                data = histories[outcome.runs[i]], x = "step", y = "cost", color = label and number or "grey",
                dash = "solid", width = 0.8, label = i == 1 and label or nil,
            }
        end
    end
    return figure
end

return figures
