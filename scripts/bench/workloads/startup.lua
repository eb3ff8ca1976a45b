-- A new process, from its start to its exit after a first expm.
local system = require "costate.native.system"

return function()
    return function() assert(system.run("", arg[-1], "-e", "expm(matrix.eye(2))") == 0) end
end
