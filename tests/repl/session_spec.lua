local complete = require "vm.repl.complete"
local inspect = require "vm.repl.inspect"
local support = require "tests.support"

-- What the REPL prints for some lines, without its banner and prompts.
local function session(input, cwd)
    local run = support.costate({ "-i" }, { input = input .. "\n", cwd = cwd })
    assert.equal(0, run.code)
    return (run.output:gsub("^[^\n]*\n", ""):gsub(">>? ", ""):gsub("\n+$", "")), run.errors
end

describe("the REPL", function()
    it("keeps top-level locals, as the variables that closures share", function()
        assert.equal("2\t5\tnil\n3\n9\t4\n120\nnil", (session [[
            local n, m, none = 1, 5
            local function count() n = n + 1 return n end
            count(), m, none
            n = 2; count()
            local n = 9
            n, count()
            local function factorial(k) return k < 2 and 1 or k * factorial(k - 1) end
            factorial(5)
            _G.n]]))
    end)

    it("keeps <const> constant, and <close> open until the end", function()
        local output, errors = session [[
            local a <const>, b = 1, 2
            local c <const> = 3
            c = 4
            local f <close> = setmetatable({}, { __close = function() print "closed" end })
            b = 10
            a + b + c]]
        assert.equal("14\n\nclosed", output)
        assert.matches("attempt to assign to const variable 'c'", errors)
    end)

    it("leaves the locals of blocks alone, and keeps those declared before an error", function()
        assert.equal("nil\t1", (session "do local a = 1 end\nlocal b = 1; error 'x'; b = 2\na, b"))
    end)

    it("holds the last value in ans, and hides it after a semicolon", function()
        assert.equal("6\nx\nnil\n7\n71", (session "2 * 3\nprint 'x'\nnil\nans + 1\nans * 10;\nreturn ans + 1"))
    end)

    it("continues an unfinished input, but not an unfinished quotation", function()
        local output, errors = session "1 +\n2 -- sum\n[[a\nb]]\n--[[\n]] 4\nx = 'a\n5"
        assert.equal("3\na\nb\n4\n5", output)
        assert.matches("unfinished string", errors)
    end)

    it("points at the fault of an expression, and does not wait for a method's brackets", function()
        local output, errors = session "1 + * 2\nx + * 2\nmatrix.eye(2):inv\nlocal c <close> = 5\n7"
        assert.equal("7", output)
        assert.matches("near '%*'.*near '%*'.*needs its brackets.*'c' got a non%-closable", errors)
    end)

    it("answers ?name, and the words of other REPLs", function()
        local atlas = require("costate.help").text("critical.atlas"):match("[^\n]*")
        for _, input in ipairs { "?critical.atlas", "critical.atlas?", "help atlas", "f = critical.atlas\n?f" } do
            assert.equal(atlas, session(input):match("[^\n]*"))
        end
        assert.equal(require("costate.help").text(), (session "?"))
        assert.equal("A  a 2x2 matrix\nn  3", (session "A = matrix.eye(2)\nlocal n = 3\n:vars"))
        assert.equal("", (session "exit\n1"))
        assert.matches("^2\ntook %S+ s$", (session ":time 1 + 1"))
        assert.matches("did you mean 'save'", select(2, session ":svae x"))
    end)

    it("draws a figure as text, with no colour in a pipe", function()
        local output = session "plot.lines { y = { 1, 4, 9 }, title = 'λ squares' }"
        assert.matches("λ squares", output)
        assert.matches("%*%*%*", output)
        assert.not_matches("\27", output)
        assert.matches("%*%*%*.*ooo", (session "plot.lines { { y = { 2, 2 } }, { y = { 1, 1 } } }"))
        assert.matches("·····.*▒▒▒▒▒.*█████", (session "plot.heatmap(matrix { -1, 0, 1 })"))
    end)

    it("saves what succeeded as a script that prints the same", function()
        local folder <close> = support.folder()
        local output = session([[
            local A = matrix { { 1, 2 }, { 3, 4 } } -- data
            A:invert()
            A:trace() -- five
            ans * 2;
            ans + 1, "two"
            x = =
            local function f(k)
                return k + ans
            end
            (f)(1)
            (print)("called")
            A
            f(#{ A })
            plot(A:col(1))
            ]] .. ("local again = 1\n"):rep(450) .. "again + A.rows\n:save s.lua", folder.path)
        local rerun = support.costate({ "s.lua" }, { cwd = folder.path })
        assert.matches("^5.0\n11.0\ttwo\n12.0\ncalled\n2x2", output)
        assert.equal("", rerun.errors)
        assert.equal(output:gsub("wrote.*", ""), rerun.output)
    end)

    it("saves over another file only when told to", function()
        local folder <close> = support.folder()
        support.write(folder "mine.lua", "precious")
        assert.matches("mine.lua exists", select(2, session("x = 1\n:save mine.lua", folder.path)))
        assert.equal("precious", support.read(folder "mine.lua"))
        session("x = 1\n:save! mine.lua\nx + 1\n:save mine.lua", folder.path)
        assert.equal("x = 1\nprint(x + 1)\n", support.read(folder "mine.lua"))
    end)
end)

describe("a table in the REPL", function()
    local function text(value, width) return (inspect.text(value, width):gsub("\27%[%d+m", "")) end

    it("prints as the Lua that makes it", function()
        local value = { 1, "a\n", { x = true }, ["end"] = 2.5, b = {}, [10] = 0 }
        assert.equal('{ 1, "a\\n", { x = true }, [10] = 0, b = {}, ["end"] = 2.5 }', text(value, 80))
        assert.same(value, load("return " .. text(value, 20))())
    end)

    it("stays short when it is long, deep or holds itself", function()
        local loop, wide = {}, {}
        loop.self = loop
        assert.equal("{ self = <cycle> }", text(loop, 80))
        for _ = 1, 9 do wide = { table.unpack(setmetatable({}, { __index = function() return wide end }), 1, 50) } end
        assert(#text(wide, 80) < 100000)
        assert.matches("^{\n  1.0, 2.0,.*… 9900 more.*10000.0,\n}$", text(matrix.range(1, 10000):tolist(), 80))
    end)
end)

describe("completion", function()
    local net = flow.problem { R = matrix.eye(2), lambda = 0.1 }
    local variables = costate.import {
        A = matrix.eye(2), net = net, points = { critical.minimum(net) }, rng = random.new(1), name = "x",
    }
    local function offers(before)
        local word, names = complete(before, variables)
        table.sort(names)
        return table.concat(names, "|"), word
    end

    it("offers variables, keywords, fields and methods", function()
        assert.equal("expm|expm_frechet", offers "x = 2 * exp")
        assert.equal("function", offers "local fun")
        assert.equal("atlas", offers "print(critical.at")
        assert.equal("rows", offers "A.ro")
        assert.equal("cholesky", offers "A.T:chol")
        assert.equal("normal", offers "rng:norm")
        assert.equal("upper", offers "name:up")
        assert.equal("stability", offers "points[1]:sta")
        assert.equal("", offers "points[1]:descr")
        assert.equal("", offers "missing.x.")
        assert.equal("save ", offers ":sa")
    end)

    it("gives a method its colon", function()
        assert.same({ ":cholesky", ".chol" }, { offers "A.chol" })
    end)

    it("offers lazy fields without computing them", function()
        local class = require "costate.class"
        variables.result = setmetatable({}, class.new("probe", {}, { costly = error, absent = class.optional }))
        class.registry.probe = nil
        assert.equal("costly", offers "result.")
        assert.equal("", offers "result.costly.")
    end)

    it("offers option keys where a key can stand", function()
        assert.equal("max_cost = ", offers "critical.atlas(net, { max_c")
        assert.equal("lambda = ", offers "flow.problem { R = matrix { { 1 } },\n lam")
        assert.equal("lambda = ", offers "net:with { la")
        assert.equal("label = ", offers "plot.lines { { y = A, lab")
        assert.equal("name", offers "flow.problem { lambda = na")
    end)

    it("offers file names inside a string", function()
        local folder <close> = support.folder()
        support.write(folder "data one.csv", "")
        require("lfs").mkdir(folder "dates")
        assert.equal('data one.csv"|dates/', offers('matrix.load("' .. folder "dat"))
        assert.equal("data one.csv", offers(":save " .. folder "data"))
    end)
end)
