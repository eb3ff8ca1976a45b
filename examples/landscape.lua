-- Every critical point of the quarter turn, with the minima that the poster's figure leaves out: they are circles of
-- weights that vary in time.
--   costate landscape.lua [FIGURE.png]
local net = flow.problem { R = { { 0, -1 }, { 1, 0 } }, lambda = 0.05 }
print(critical.atlas(net))

local diagram = critical.diagram(net, { lambda = { 0.01, 1 } })
print(diagram)
print("wrote " .. plot(diagram):save(arg[1] or "landscape.png"))
