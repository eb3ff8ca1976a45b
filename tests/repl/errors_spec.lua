local support = require "tests.support"

local SETUP = "local A, rng, data = matrix { { 2, 1 }, { 1, 2 } }, random.new(1), { weights = 1 } "
    .. "local net = flow.problem { R = A, lambda = 0.1 }\n"

local function failure(script)
    local folder <close> = support.folder()
    support.write(folder "s.lua", script)
    local run = support.costate({ "s.lua" }, { cwd = folder.path })
    assert.equal(1, run.code)
    return run.errors
end

local MISTAKES = {
    { "expn(A)", "did you mean 'expm'?" },
    { "print(nte.lambda)", "did you mean 'net'?" },
    { "expm(dta)", "dta is nil; did you mean 'data'?" },
    { "zeros(2, 2)", "did you mean 'matrix.zeros'?" },
    { "x = math.sqr(2)", "did you mean 'sqrt'?" },
    { "x = data.wieghts + 1", "did you mean 'weights'?" },
    { "x = ('a'):len() + A:invv()", "did you mean 'inv'?" },
    { "x = A.shape", "did you mean 'size'?" },
    { "rng:nromal(2)", "did you mean 'normal'?" },
    { "flow.train(net, { lr = 1 })", "did you mean 'rate'?" },
    { "x = np.eye(2)", "nothing to import" },
    { "x = len(A)", "#x" },
    { "A.inv()", "write A:inv() with a colon" },
    { "net.with { lambda = 1 }", "write net:with(…) with a colon" },
    { "x = A.inv * A", "write A:inv() with a colon" },
    { "rng.normal(2, 2)", "write rng:normal(…) with a colon" },
    { "critical:solve(net)", "write critical.solve with a dot" },
    { "plot:lines { y = { 1 } }", "write plot.lines with a dot" },
    { "critical.solve { R = A }", "critical.solve(flow.problem{…}, …)" },
    { "x = A:T()", "T is a field, not a method: write A.T" },
    { "x = A[0]", "start at 1" },
    { "x = A * matrix.ones(3, 1)", "2x2 by 3x1" },
    { "x = math.exp(A)", "write A:exp()" },
    { "if A != 1 then end", "~=" },
    { "x = A' * A", "A.T" },
    { "x = A @ A", "A * B" },
    { "x = A .* A", "A:times(B)" },
    { "x = A \\ A", "A:solve(b)" },
    { "x = 2 ** 3", "x ^ 2" },
    { "x += 1", "x = x + 1" },
    { "x = [1 2; 3 4]", "matrix{{1, 2}, {3, 4}}" },
    { "x = A[:, 1]", 'A(":", 1)' },
    { "x = A[1, 2]", "A(i, j)" },
    { "for i in range(3): print(i)", "for i = 1, n do" },
    { "import numpy as np", "nothing to import" },
    { "% a note!", "a comment starts with --" },
    { "critical.atlas(net, max_cost=3)", "options go in a table" },
    { "λ = 1", "write lambda" },
}

describe("an error", function()
    for _, mistake in ipairs(MISTAKES) do
        it("teaches after " .. mistake[1], function()
            local message = failure(SETUP .. mistake[1])
            assert.matches("^costate: s%.lua:2: ", message)
            assert.matches(mistake[2], message, 1, true)
            assert.not_matches("[costate]", message, 1, true)
        end)
    end

    it("teaches the same in the REPL and after -e", function()
        local input = SETUP .. "A.inv()\nprint(nte.lambda)\n1 != 2\n"
        assert.matches("A:inv%(%).*'net'.*~=", support.costate({ "-i" }, { input = input }).errors)
        assert.matches("with a dot", support.costate({ "-e", "matrix:eye(2)" }).errors)
    end)

    it("takes no hint from a string or comment, and adds none to the user's own error", function()
        assert.not_matches("hint", failure "x = = 'a != b' -- A @ B")
        assert.equal("costate: s.lua:2: mine\n", failure(SETUP .. "A.inv(A) error 'mine'"))
    end)

    it("hides the library's lines and names", function()
        assert.equal("costate: s.lua:1: attempt to get length of a nil value\n",
            failure "require('costate.suggest').nearest()")
        assert.equal("costate: s.lua:3: mine\n  from s.lua:2\n",
            failure(SETUP .. "net:cost(function()\nerror 'mine' end)"))
    end)

    it("stays short after a stack overflow", function()
        assert.matches("^costate: s.lua:1: stack overflow[^\n]*\n$",
            failure "local function f() return 1 + f() end f()")
    end)

    it("quotes the line of an earlier input", function()
        local run = support.costate({ "-i" }, { input = "function f(x)\nreturn x.y\nend\nf()\n" })
        assert.matches("input 1:2: [^\n]*\n    | return x.y\n  from input 2:1", run.errors)
    end)
end)

describe("coroutine.wrap, which Ctrl-C follows", function()
    it("passes values and errors as Lua's does, and closes variables", function()
        local closed, thrown = false, {}
        local step = coroutine.wrap(function(a, b)
            local _ <close> = setmetatable({}, { __close = function() closed = true end })
            assert.equal("back", coroutine.yield(a + b, nil))
            error(thrown)
        end)
        assert.same({ 3, n = 2 }, table.pack(step(1, 2)))
        assert.equal(thrown, select(2, pcall(step, "back")))
        assert.is_true(closed)
        support.fails(step, "dead coroutine")
    end)
end)
