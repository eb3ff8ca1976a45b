-- A map that is not normal is learnt most cheaply by weights that vary in time, not by its logarithm.
local R = matrix { { 1, 2 }, { 0, 1 } }
local net = flow.problem { R = R, lambda = "0+" }
local best = critical.minimum(net)
print(("the best weights have norm %.6f, and log R has norm %.6f"):format(best.norm, logm(R):norm()))
print(best:stability())

local panels = { plot(best), plot(critical.minimum(net:with { lambda = 0.5 })) }
print("wrote " .. plot.grid(panels):save("shear.png"))
