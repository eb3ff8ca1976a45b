local support = require "tests.support"
local topics = require "costate.help.topics"

describe("given wrong, empty, huge, missing or aliased arguments,", function()
    for _, topic in ipairs(topics.list) do
        if topic.kind == "function" then
            it(topic.name .. " gives an answer or a clear error", function()
                local folder <close> = support.folder()
                local script = support.root .. "/tests/misuse/misuse.lua"
                local run = support.run({ "timeout", "600", support.executable, script, topic.name },
                    { cwd = folder.path })
                assert(run.code == 0, ("it ended with code %d, at: %s"):format(run.code, run.errors:sub(-300)))
                assert.is_nil(run.output:match("MISUSED [^\n]*"))
            end)
        end
    end
end)
