local support = require "tests.support"
local fails = support.fails

-- The texts of a figure, as a viewer shows them.
local function texts(figure)
    local found = {}
    for text in figure:render("svg"):gmatch("<text>(.-)</text>") do
        found[text:gsub("<[^>]*>", ""):gsub("&lt;", "<"):gsub("&amp;", "&"):gsub("\u{2060}", "")] = true
    end
    return found
end

describe("a figure", function()
    local line = { x = { 1, 2, 3 }, y = { 1, 4, 9 } }

    it("is saved as SVG, PNG or PDF", function()
        local folder <close> = support.folder()
        local figure = plot.grid { plot.lines(line), plot.scatter(line), plot.heatmap(matrix.eye(3)), title = "all" }
        for extension, start in pairs { svg = "^<%?xml", PNG = "^\x89PNG", pdf = "^%%PDF" } do
            assert.matches(start, support.read(figure:save(folder("it's `here`." .. extension))))
        end
        fails(function() figure:save(folder "f.jpg") end, "must end in .svg, .png or .pdf")
        fails(function() figure:save(folder "none/f.svg") end, "No such file or directory")
    end)

    it("names a record that has no fields", function()
        fails(function() plot.lines { data = { { a = 1 }, 2 }, y = "a" } end, "record 2 must be a table, but is 2")
    end)

    it("keeps text as text, wherever it stands", function()
        local folder <close> = support.folder()
        local text = ("λ `touch %s` \"q\" 'r' a_b^c @m {x} <i>&#x41;&amp; 5%%s \\n \\U+03BB"):format(folder "ran")
        for _, figure in ipairs {
            plot.lines { line, title = text }, plot.lines { line, xlabel = text },
            plot.lines { y = line.y, label = text },
            plot.grid { plot.lines(line), title = text }, plot.heatmap({ { 1, 2 } }, { label = text }),
        } do
            assert.is_true(texts(figure)[text])
        end
        assert.is_true(texts(plot.heatmap({ { 1, 2 } }, { col_labels = { "5%s %n", "a_b" } }))["5%s %n"])
        assert.is_nil(io.open(folder "ran"))
    end)

    it("takes lists, matrices, functions and records alike", function()
        local records = { { a = 1, b = 1 }, { a = 2, b = 4 }, { a = 3, b = 9 } }
        local expected = plot.lines(line):render("svg")
        for _, options in ipairs {
            { line }, { line.x, line.y }, { { line.x, line.y } }, line.y, { y = matrix { line.y } },
            { x = matrix(line.x), { y = function(x) return x * x end } }, { data = records, x = "a", y = "b" },
        } do
            assert.equal(expected, plot.lines(options):render("svg"))
        end
    end)

    it("gives each column its own colour and label", function()
        local figure = plot.lines { y = { { 1, 2 }, { 3, 4 } }, label = { "first", "second" } }
        assert.is_true(texts(figure).first and texts(figure).second)
        assert.matches("rgb%(  0, 114, 178%).*rgb%(213,  94,   0%)", figure:render("svg"))
    end)

    it("labels a logarithmic axis of any span", function()
        assert.is_true(texts(plot.lines { y = { 1, 30 }, yscale = "log" })["20"])
        assert.is_true(texts(plot.lines { y = { 31, 36 }, yscale = "log" })["33"])
    end)

    it("draws constant, missing and single values", function()
        for _, values in ipairs { { 5, 5 }, { 1, 0 / 0, 1 / 0, 2 }, { 0 }, { 0 / 0 } } do
            assert.matches("</svg>", plot.lines { y = values, label = "a" }:render("svg"))
            assert.matches("</svg>", plot.heatmap(values):render("svg"))
        end
    end)

    it("breaks a line at a missing value", function()
        local svg = plot.lines { y = { 1, 2, 0 / 0, 3, 4 } }:render("svg")
        assert.matches("^M[^ML]*L[^ML]*M[^ML]*L[^ML]*$", svg:match("rgb%(  0, 114, 178%)'%s+d='([^']*)'"))
    end)

    it("keeps the spikes and the gaps of a very long line, in a small file", function()
        local y = matrix.zeros(200000, 1)
        y[70001], y[70002], y[150000] = 1, -1, 0 / 0
        local svg, heights, pieces = plot.lines { y = y }:render("svg"), {}, 0
        for path in svg:gmatch("rgb%(  0, 114, 178%)'%s+d='([^']*)'") do
            for height in path:gmatch(",([%d.]+)") do table.insert(heights, height + 0) end
            pieces = pieces + select(2, path:gsub("M", ""))
        end
        assert.same({ 3, 2 }, { matrix(heights):unique().rows, pieces })
        assert.is_true(#svg < 100000)
    end)

    it("runs nothing after a command that fails", function()
        local folder <close> = support.folder()
        local script = ("nonsense\nset print %q\nprint 1"):format(folder "ran")
        fails(function() require("costate.plot.gnuplot").render("save", script, "svg", { width = 2, height = 2 }) end,
            "gnuplot failed")
        assert.is_nil(io.open(folder "ran"))
    end)

    it("names a wrong argument", function()
        fails(function() plot.lines { x = { 1, 2 }, y = { 1, 2, 3 } } end, "x has 2 values, but y is 3x1")
        fails(function() plot.lines(line.x, line.y) end, "takes one table")
        fails(function() plot.lines { line, xlable = "x" } end, "did you mean 'xlabel'")
        fails(function() plot.lines { y = line.y, color = '"; system "id' } end, "color must be")
        fails(function() plot.lines { y = { -1, -2 }, yscale = "log" }:render("svg") end, "no value on it is positive")
    end)

    it("names the package when gnuplot is missing", function()
        local run = support.costate({ "-e", "plot.lines { 1, 2 }:render('svg')" }, { env = { "PATH=/nowhere" } })
        assert.matches("gnuplot%-nox", run.errors)
    end)
end)
