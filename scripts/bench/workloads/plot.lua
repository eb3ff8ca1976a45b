-- plot-KIND-N-FORMAT
return function(inputs, job)
    local A = inputs.A
    local make = ({
        lines = function() return plot.lines { y = A } end,
        scatter = function() return plot.scatter { x = A:col(1), y = A:col(2) } end,
        heatmap = function() return plot.heatmap(A) end,
    })[job[1]]
    return function() make():render(job[3], { width = 6, height = 4, dpi = 150 }) end
end
