-- Whole commands on a study. In "study-sweep-N" the cases do nothing, so the time is the overhead of N stored cases.
local system = require "costate.native.system"

---@param ... string
---@return string kilobytes
local function costate_command(...)
    local code, _, errors = system.run("", "time", "-f", "%M", os.getenv("BENCH_COSTATE"), ...)
    assert(code == 0, errors)
    return errors:match("(%d+)\n$")
end

return function(_, job)
    local script, packed = job.folder .. "/it.lua", job.folder .. "/it.study"
    if job[1] == "sweep" then
        system.replace_file(script, ([[
            study.sweep({ n = matrix.linspace(0, 1, %d) }, function(case) return { twice = 2 * case.n } end)
        ]]):format(job[2]))
        return function() return costate_command("run", script, "--fresh", "--out", job.folder .. "/results") end
    end
    local function pack() return costate_command("pack", job.root .. "/examples/shrinkage.lua", "-o", packed) end
    if job[1] == "pack" then return pack end
    pack()
    return function() return costate_command("verify", packed) end
end
