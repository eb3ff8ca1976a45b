-- Runs the examples of a topic of help. Returns its function, and the arguments that an example first gave it.
local topics = require "costate.help.topics"

return function(topic)
    local called, arguments

    local function watch()
        local info = debug.getinfo(2, "fr")
        local found = topics.of_value(info.func)
        -- matrix.diag and Matrix:diag are one function.
        if not (found and found.name:lower():gsub(":", ".") == topic.name:lower():gsub(":", ".")) then return end
        debug.sethook()
        called, arguments = info.func, { n = info.ntransfer }
        for position = 1, info.ntransfer do
            arguments[position] = select(2, debug.getlocal(2, info.ftransfer + position - 1))
        end
        for position = 1, math.huge do
            local name, value = debug.getlocal(2, -position)
            if not name then break end
            arguments.n = arguments.n + 1
            arguments[arguments.n] = value
        end
    end

    if topic.kind == "function" then debug.sethook(watch, "c") end
    for _, example in ipairs(topic.declared.examples) do assert(load(example, "=example"))() end
    debug.sethook()
    return called, arguments
end
