local support = require "tests.support"

local function run(name)
    local folder <close> = support.folder()
    local done = support.costate({ ("%s/examples/%s.lua"):format(support.root, name) }, { cwd = folder.path })
    assert.equal(0, done.code, done.errors)
    assert.matches("^\x89PNG", support.read(folder(name .. ".png")))
    return done.output
end

describe("examples/post.lua", function()
    it("shows that the true fit lies between the closed form and its clipped root", function()
        local output, costs = run "post", {}
        for cost in output:gmatch("cost ([^,]+),") do table.insert(costs, tonumber(cost)) end
        assert.matches("W has [1-9]%d* negative eigenvalues", output)
        assert.is_true(costs[1] < costs[3] and costs[3] < costs[2])
    end)
end)

describe("examples/families.lua", function()
    it("finds the family that made the data", function()
        local best, winner, count = -math.huge, nil, 0
        for family, r2 in run "families":gmatch("centred (%a+) fit.-\n +fit +(%S+)") do
            count = count + 1
            if tonumber(r2) > best then best, winner = tonumber(r2), family end
        end
        assert.same({ 7, "diagonal" }, { count, winner })
    end)
end)
