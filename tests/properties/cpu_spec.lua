-- The other specs run on the best kernels that the CPU has. This runs those that reach a kernel on the lesser ones.
local support = require "tests.support"

describe("the properties of the kernels", function()
    for _, isa in ipairs { "portable", "avx2" } do
        it("hold on the " .. isa .. " path", function()
            local command = { "/usr/bin/busted" }
            for _, name in ipairs { "linalg", "matfun", "flow", "equation" } do
                table.insert(command, ("tests/properties/%s_spec.lua"):format(name))
            end
            local run = support.costate(command, { env = { "COSTATE_KERNELS=" .. isa } })
            assert(run.code == 0, run.output .. run.errors)
        end)
    end
end)
