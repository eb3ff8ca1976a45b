-- Figures, drawn by gnuplot. The parts load on first use, which keeps start-up short.
local check = require "costate.check"
local class = require "costate.class"
local matrix = require "costate.matrix"

---Called itself, `plot(result, options)` draws the usual figure of a result, a vector as a line, and a matrix as a heat map.
---```lua
---plot(matrix { 1, 4, 9 }):save("squares.svg")
---```
---@class costate.plot
---@overload fun(result: any, options?: table): costate.Figure
local plot = {}

---Lines on a pair of axes.
---```lua
---local x = matrix.linspace(0, 6, 100)
---plot.lines { x = x, { y = math.sin, label = "sin" }, { y = math.cos, label = "cos" }, xlabel = "θ" }:save("waves.svg")
---```
---@param options? costate.AxesOptions
---@return costate.Figure
function plot.lines(options, ...)
    return require("costate.plot.axes").new("plot.lines", true, options, ...)
end

---Markers on a pair of axes.
---```lua
---local rng = random.new(1)
---plot.scatter { x = rng:normal(200), y = rng:normal(200), equal = true }:save("cloud.png")
---```
---@param options? costate.AxesOptions
---@return costate.Figure
function plot.scatter(options, ...)
    return require("costate.plot.axes").new("plot.scatter", false, options, ...)
end

---A matrix as colours, with a colour bar.
---```lua
---plot.heatmap(random.new(1):normal(8, 8), { label = "weight" }):save("weights.pdf")
---```
---@param A costate.MatrixLike
---@param options? costate.HeatmapOptions
---@return costate.Figure
function plot.heatmap(A, options)
    return require("costate.plot.heatmap")(A, options)
end

---Figures as the panels of one.
---```lua
---plot.grid { plot.lines { y = { 1, 4, 9 } }, plot.heatmap(matrix.eye(3)) }:save("both.png")
---```
---@param options costate.GridOptions
---@return costate.Figure
function plot.grid(options)
    return require("costate.plot.grid")(options)
end

return class.module("plot", plot, function(result, options)
    local draw = class.method(result, "figure")
    if draw then return draw(result, options) end
    if not matrix.is(result) and (type(result) ~= "table" or getmetatable(result)) then
        check.mismatch("plot", "the argument", "a matrix, or a result that has a figure", result)
    end
    result = matrix(result)
    if result.rows > 1 and result.cols > 1 then return plot.heatmap(result, options) end
    return plot.lines(options):add { y = result }
end)
