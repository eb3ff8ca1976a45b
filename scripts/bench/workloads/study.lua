-- Whole commands on a study. In "study-sweep-N" the cases do nothing, so the time is the overhead of N stored cases.
local system = require "costate.native.system"

local function costate_command(...)
    local code, _, errors = system.run("", arg[-1], ...)
    assert(code == 0, errors)
end

return function(_, workload)
    local folder = arg[2]
    local cases, packed = workload:match("^study%-sweep%-(%d+)$"), folder .. "/it.study"
    if cases then
        system.replace_file(folder .. "/it.lua", ([[
            study.sweep({ n = matrix.linspace(0, 1, %d) }, function(case) return { twice = 2 * case.n } end)
        ]]):format(cases))
        return function() costate_command("run", folder .. "/it.lua", "--fresh", "--out", folder .. "/results") end
    end
    local example = arg[0]:gsub("[^/]*$", "") .. "../../examples/shrinkage.lua"
    local function pack() costate_command("pack", example, "-o", packed) end
    if workload == "study-pack" then return pack end
    pack()
    return function() costate_command("verify", packed) end
end
