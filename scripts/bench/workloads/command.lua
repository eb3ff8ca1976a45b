-- command-INTERFACE: a whole process, doing the work of peers_command.py.
local system = require "costate.native.system"

return function(_, job)
    local program, script = assert(os.getenv("BENCH_COSTATE")), job.folder .. "/script.lua"
    system.replace_file(script, "local A = matrix.eye(2) for k = 1, 10000 do expm(A * (k / 1e4)) end")
    local typed = job[1] == "repl" and "A = matrix.eye(2)\n" .. ("expm(A / 3)\n"):rep(1000) or ""
    local commands = {
        line = { program, "-e", "expm(matrix.eye(2))" },
        figure = { program, "-e", "plot.lines { y = matrix.eye(2) }:render('png')" },
        script = { program, script },
        repl = { program, "-i" },
        module = { "lua5.4", "-e", "local c = require 'costate' c.expm(c.matrix.eye(2))" },
    }
    local words = commands[job[1] or "line"] ---@type string[]
    return function() assert(system.run(typed, table.unpack(words)) == 0) end
end
