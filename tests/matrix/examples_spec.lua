local support = require "tests.support"

describe("the examples of the matrix library", function()
    local paths = { "docs/matrices.md", "stdlib/lua/costate/random.lua" }
    for name in ("matrix shape functions elementwise reduce linalg random"):gmatch("%a+") do
        table.insert(paths, ("stdlib/lua/meta/%s.lua"):format(name))
    end
    for name in ("shape elementwise reduce statistics order linalg"):gmatch("%a+") do
        table.insert(paths, ("stdlib/lua/costate/matrix/%s.lua"):format(name))
    end

    for _, path in ipairs(paths) do
        it("run and print in " .. path, function()
            for code in support.read(path):gsub("\n%-%-%-", "\n"):gmatch("```lua\n(.-)```") do
                local printed
                local names = setmetatable({ print = function(value) printed = tostring(value) end }, { __index = _G })
                assert(load(code, code, "t", names))()
                assert.is_string(printed, code)
            end
        end)
    end
end)
