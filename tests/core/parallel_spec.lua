local parallel = require "costate.parallel"
local serialize = require "costate.serialize"
local support = require "tests.support"

describe("the pool of workers", function()
    it("gives the same results for any number of workers", function()
        local function work(task) return { task = task, draw = random.new(task):normal(100, 100):tolist() } end
        local alone = parallel.map(9, work, { label = "test", jobs = 1 })
        assert.equal(9, alone[9].task)
        assert.same(alone, parallel.map(9, work, { label = "test", jobs = 4 }))
    end)

    it("loses only the task that fails or crashes", function()
        local outcomes = {}
        parallel.each(5, function(task)
            if task == 2 then error("boom", 0) end
            if task == 3 then os.execute("kill -9 $PPID") end
            return task
        end, function(task, _, result) outcomes[task] = result end, { label = "test", jobs = 1, isolate = true })
        assert.same({ 1, "boom", "its worker was ended by a signal (Killed)", 4, 5 }, outcomes)
    end)

    it("names the task that stops a map", function()
        support.fails(function()
            parallel.map(4, function(task) return task ~= 3 or error("boom") end, { label = "test", jobs = 2 })
        end, "test: task 3 of 4 failed", "boom")
    end)
end)

describe("serialization", function()
    it("keeps values exactly, with their types and shared parts", function()
        local net = flow.problem { R = 2, lambda = 0.1 }
        local copy = serialize.decode(serialize.encode { 1, 1.0, 0.1, false, "a\0", net = net, again = net })
        assert.same({ "integer", "float", 0.1, false, "a\0" },
            { math.type(copy[1]), math.type(copy[2]), copy[3], copy[4], copy[5] })
        assert.equal(copy.net, copy.again)
        assert.equal(critical.solve(net).cost, critical.solve(copy.net).cost)
        assert.is_true(matrix.is_mask(serialize.decode(serialize.encode(matrix { 1, 2 }:gt(0)))))
        support.fails(function() serialize.encode { print } end, "a function cannot be stored")
    end)
end)
