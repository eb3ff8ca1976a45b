local help = require "costate.help"
local support = require "tests.support"
local topics = require "costate.help.topics"

local function has(text, ...)
    for _, phrase in ipairs { ... } do assert.matches(phrase, text:gsub("%s+", " "), 1, true) end
end

describe("help", function()
    it("gives the signature, options with defaults, the result's fields and an example", function()
        has(help.text(critical.atlas), "critical.atlas(net, [options]) → Atlas", "net Problem",
            "max_points integer more points than this are an error (default 2000)", "minima Point[] those of index 0",
            "Methods of Atlas save", "Example local found = critical.atlas(")
    end)

    it("lists the modules, and a module's functions", function()
        has(help.text(), "costate " .. costate.version, "critical Critical points", "expm The matrix exponential.")
        has(help.text(fit), "fit.cross_validate", "fit.load")
        has(help.text(matrix), "matrix.load Reads", "Methods of Matrix abs,")
    end)

    it("finds one entry from a value or any spelling of its name", function()
        local net = flow.problem { R = 2, lambda = 0.1 }
        for heading, ways in pairs {
            ["critical.atlas("] = { critical.atlas, "atlas", "critical.atlas", "costate.critical.atlas", " atlas() " },
            ["flow.problem("] = { flow.problem, "problem" },
            ["Problem:with("] = { net.with, "with", "Problem:with", "Problem.with", "net:with", "net.with", ":with" },
            ["Matrix:det("] = { matrix.det, "matrix.det", "A:det" },
            ["Random:normal("] = { random.new(1).normal, "rng:normal" },
            ["expm("] = { expm, "expm", "costate.expm" },
            ["Problem\n"] = { net, "Problem", "costate.Problem", "Problem.lambda" },
            ["Point\n"] = { critical.solve(net), "critical point", "point" },
            ["Matrix\n"] = { matrix.eye(2) },
            ["Random\n"] = { random.new(1) },
            ["plot\n"] = { plot, "plot" },
        } do
            for _, way in ipairs(ways) do assert.equal(heading, help.text(way):sub(1, #heading)) end
        end
    end)

    it("shows inherited options, the words to choose from, and what plot takes", function()
        has(help.text "flow.ensemble", "runs integer", "layers integer", 'scheme "exact"|"euler"|"rk4"')
        has(help.text "Preprocess", '"demean" removes each unit\'s mean')
        has(help.text "Branch", "More options of plot y ")
    end)

    it("offers a choice for a name with several meanings, an option, or a word of a description", function()
        has(help.text "save", "Atlas:save", "Figure:save", "Matrix:save")
        has(help.text "max_cost", "critical.atlas", "critical.trace")
        has(help.text "determinant", "Matrix:det")
        has(help.text "transpose", "Matrix A real matrix")
    end)

    it("suggests a topic for a misspelt one", function()
        support.fails(function() help.text "atlsa" end, "help_spec.lua:", "did you mean 'critical.atlas'?")
        support.fails(function() help.text "critical.daigram" end, "did you mean 'critical.diagram'?")
        support.fails(function() help.text "net:gradeint" end, "did you mean 'Problem:gradient'?")
        support.fails(function() help.text "string.format" end, "belongs to Lua itself")
        support.fails(function() help.text "%(qqqq[" end, "no topic '%(qqqq['", "help() lists")
        support.fails(function() help.text(("x"):rep(1000000)) end, "help: the topic must be")
        for _, value in ipairs { print, {}, 1, false } do
            support.fails(function() help.text(value) end, "help: the topic must be a name")
        end
    end)

    it("does not take a misspelt variable for a request for the overview", function()
        local run = support.costate { "-e", "help(nil)" }
        has(run.errors, "help: the topic is nil", "in quotes")
    end)

    it("fits the width, and breaks examples so that they stay the same code", function()
        for _, width in ipairs { 40, 80 } do
            for _, topic in ipairs(topics.list) do
                local text = help.text(topic.name, width)
                local example = text:match("\nExample\n(.-)\n\nSee also") or text:match("\nExample\n(.*)")
                -- A string in an example stays whole, even on a very narrow terminal.
                for line in (width < 80 and text:gsub("\nExample\n.*", "") or text):gmatch("[^\n]+") do
                    assert(utf8.len(line) <= width, line)
                end
                if example then
                    assert(load(example))
                    local function bare(code) return (code:gsub("%-%-[^\n]*", ""):gsub("%s+", " "):gsub("^ ", "")) end
                    assert.equal(bare(topic.declared.examples[1] .. "\n"), bare(example .. "\n"))
                end
            end
        end
    end)

    it("takes the width of the terminal", function()
        local command = ("stty cols 50; %s -e 'help \"Problem\"'"):format(support.executable)
        local run = support.run { "script", "-qec", command, "/dev/null" }
        assert.equal(help.text("Problem", 50) .. "\n", (run.output:gsub("\r", "")))
    end)

    it("prints, and loads only when it is first used", function()
        local run = support.costate { "-e", 'assert(not package.loaded["costate.help.comments"]) help(logm)' }
        assert.equal(help.text("logm", 80) .. "\n", run.output)
    end)

    it("works in the sandbox of a study", function()
        local folder <close> = support.folder()
        support.write(folder "s.lua", "help(critical) help(costate) help(critical.atlas) help(matrix.eye(2))")
        local run = support.costate({ "pack", "s.lua" }, { cwd = folder.path })
        assert(run.code == 0, run.errors)
        has(run.output, "critical.diagram Every", "costate.now", "Fields of Atlas", "Matrix:det")
    end)

    it("names the options of a function or method", function()
        assert.same({ "branch", "guess", "max_iterations" }, help.option_names "critical.solve")
        assert.same(help.option_names "flow.problem", help.option_names "with")
        assert.same(help.option_names "flow.problem", help.option_names "Problem:with")
        assert.same({ "by" }, help.option_names "matrix.align")
        assert.is_nil(help.option_names "expm")
        assert.is_nil(help.option_names "nothing.here")
    end)
end)
