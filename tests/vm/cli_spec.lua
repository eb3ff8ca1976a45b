local support = require "tests.support"

describe("the command line", function()
    it("runs a file with its arguments, past a #! line", function()
        local folder <close> = support.folder()
        local script = support.write(folder "a.lua", "#!/usr/bin/env costate\nprint(arg[0], arg[-1], #arg, ...)")
        local run = support.costate { script, "x y", "-e" }
        assert.equal(("%s\t%s\t2\tx y\t-e\n"):format(script, support.executable), run.output)
        assert.equal(0, run.code)
    end)

    it("runs -e and -l in order", function()
        local folder <close> = support.folder()
        support.write(folder "m.lua", "return x + 1")
        local run = support.costate({ "-e", "x = 1", "-l", "m", "-ly=m", "-eprint(m, y)" }, { cwd = folder.path })
        assert.equal("2\t2\n", run.output)
    end)

    it("runs standard input, with - or when it is no terminal", function()
        assert.equal("a\n", support.costate({ "-", "a" }, { input = "print(...)" }).output)
        assert.equal("1.0\n", support.costate({}, { input = "print(matrix.eye(2):det())" }).output)
    end)

    it("starts without the libraries that only files and studies need", function()
        local maps = support.costate { "-e", 'print(io.open("/proc/self/maps"):read("a"))' }.output
        assert.matches("libopenblas", maps)
        assert.is_nil(maps:match("libzip") or maps:match("libcrypto"))
    end)

    it("shows its version", function()
        assert.equal(("costate %s (Lua 5.4)\n"):format(costate.version), support.costate({ "-v" }).output)
    end)

    it("honours LUA_INIT unless -E is given", function()
        local options = { env = { "LUA_INIT=x = 7" } }
        assert.equal("7\n", support.costate({ "-e", "print(x)" }, options).output)
        assert.equal("nil\n", support.costate({ "-E", "-e", "print(x)" }, options).output)
    end)

    it("passes exit codes on", function()
        assert.equal(3, support.costate({ "-e", "os.exit(3)" }).code)
        assert.equal(1, support.costate({ "-e", "error {}" }).code)
        assert.equal(1, support.costate({ "-e", "x = = 1" }).code)
        assert.matches("cannot open no%-such.lua", support.costate({ "no-such.lua" }).errors)
        assert.matches("unrecognized option '%-q'", support.costate({ "-q" }).errors)
    end)

    it("puts an error at the script's line, with no frames of its own", function()
        local folder <close> = support.folder()
        support.write(folder "s.lua", "local function make()\n  flow.problem { R = 1, lambda = -1 }\nend\nmake()")
        assert.equal('costate: s.lua:2: flow.problem: lambda must be zero, a positive number or "0+", but is -1\n'
            .. "  from s.lua:4\n", support.costate({ "s.lua" }, { cwd = folder.path }).errors)
    end)

    it("stops on Ctrl-C", function()
        local run = support.run { "timeout", "-k", "5", "-s", "INT", "0.3", support.executable, "-e",
            "while true do end" }
        assert.matches("interrupted", run.errors)
    end)

    it("has a REPL that prints values, joins lines and survives errors", function()
        local run = support.costate({ "-i", "-e", "x = 2" },
            { input = "error('boom')\nif x then\ny = x * 3\nend\ny + 1\n" })
        assert.matches("boom", run.errors)
        assert.matches("7\n", run.output)
        assert.equal(0, run.code)
    end)
end)
