local support = require "tests.support"
local topics = require "costate.help.topics"

describe("given wrong, empty, huge, missing or aliased arguments,", function()
    for _, topic in ipairs(topics.list) do
        if topic.kind == "function" then
            it(topic.name .. " gives an answer or a clear error", function()
                support.without_faults("misuse/misuse", topic.name)
            end)
        end
    end

    it("so do the operators, and each method with another type as self", function()
        support.without_faults("misuse/operators")
    end)
end)
