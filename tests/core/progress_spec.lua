local progress = require "costate.progress"
local system = require "costate.native.system"

describe("a progress bar", function()
    before_each(function() stub(system, "terminal_width", 80) end)
    after_each(function() system.terminal_width:revert() end)

    local function shows()
        local bar <close> = progress.new("test")
        return bar.update ~= nil
    end

    it("shows only for the outermost run", function()
        local outer <close> = progress.new("outer")
        assert.is_function(outer.update)
        assert.is_false(shows())
        assert.is_false(coroutine.wrap(shows)())
    end)

    it("shows again after a run whose coroutine failed or was abandoned", function()
        for _, leave in ipairs { error, coroutine.yield } do
            coroutine.resume(coroutine.create(function()
                local _ <close> = progress.new("left")
                leave()
            end))
            assert.is_true(shows())
        end
    end)
end)
