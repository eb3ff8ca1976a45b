-- Runs the code in README.md and docs/*.md. The ```lua blocks of a page are one script, with three exceptions:
--   a block that opens with ```lua fragment is only shown;
--   a block whose first line is `-- NAME.lua` is saved under that name;
--   a line `print(…) --> text` must print that text, with numbers right to the digits shown.
-- The tutorial's ```sh blocks run too, after its script.
local lfs = require "lfs"
local support = require "tests.support"

local MARK = "\1"

-- The files that the pages load.
local function write_data(folder)
    local rng, odours = random.new(1), {}
    for j = 1, 20 do odours[j] = "odour " .. j end
    local X = rng:normal(6, 20)
    local Y = (matrix.eye(6) + 0.3 * rng:normal(6, 6)) * X + 0.5 * rng:normal(6, 20)
    local labels = { row_labels = { "a", "b", "c", "d", "e", "f" }, col_labels = odours }
    for name, A in pairs { ["inputs.csv"] = X, ["glomeruli.csv"] = X, ["tufted.csv"] = Y } do
        A:save(folder(name), labels)
    end
    Y:save(folder "outputs.mat", { variable = "Y", col_labels = odours })
end

-- The script keeps the page's line numbers, so that an error points into the page.
local function read_page(text)
    local page = { lines = {}, expected = {}, files = {}, commands = {} }
    local language, block
    for line in text:gmatch("(.-)\n") do
        local code, fence = "", line:match("^%s*```(.*)")
        if fence then
            language, block = not language and fence or nil, nil
        elseif language == "sh" then
            table.insert(page.commands, line)
        elseif language == "lua" then
            local file = not block and line:match("^%-%- (%S+%.lua)$")
            block = block or { file = file }
            local call, expected = line:match("^%s*(print%b())%s*%-%-> (.*)")
            if block.file then
                page.files[block.file] = (page.files[block.file] or "") .. line .. "\n"
            elseif call then
                page.expected[#page.lines + 1] = expected
                code = ("io.write(%q, %d, ' ') %s io.write(%q)"):format(MARK, #page.lines + 1, call, MARK)
            else
                assert(not line:find("-->", 1, true), "only a line that is one print can have -->: " .. line)
                code = line
            end
        end
        table.insert(page.lines, code)
    end
    return page
end

local function agrees(expected, printed)
    local next_word = printed:gmatch("%S+")
    for shown in expected:gmatch("%S+") do
        local word = next_word()
        local decimals, exponent = shown:match("^%-?%d+%.(%d+)e?([-+]?%d*)$")
        if decimals and word and tonumber(word) then
            local last_digit = 10 ^ ((tonumber(exponent) or 0) - #decimals)
            local allowed = math.max(last_digit / 2, 1e-10 * math.abs(tonumber(shown)))
            local near = math.abs(tonumber(word) - tonumber(shown)) <= allowed
            if not near then return false end
        elseif word ~= shown then
            return false
        end
    end
    return next_word() == nil
end

local function run_page(page, folder)
    for name, source in pairs(page.files) do support.write(folder(name), source) end
    local run = support.costate({ support.write(folder "page.lua", table.concat(page.lines, "\n")) },
        { cwd = folder.path })
    assert(run.code == 0, run.errors)
    local checked = {}
    for line, printed in run.output:gmatch(MARK .. "(%d+) (.-)" .. MARK) do
        local expected = page.expected[tonumber(line)]
        assert(agrees(expected, printed), ("line %s shows %s, but prints %s"):format(line, expected, printed))
        checked[tonumber(line)] = expected
    end
    assert.same(page.expected, checked)
    return run
end

describe("the code", function()
    local paths = { "README.md" }
    for name in lfs.dir("docs") do
        if name:find("%.md$") and name ~= "tutorial.md" then table.insert(paths, "docs/" .. name) end
    end
    table.sort(paths)
    for _, path in ipairs(paths) do
        if support.read(path):find("```lua\n") then
            it("of " .. path .. " runs, and prints what the page shows", function()
                local folder <close> = support.folder()
                write_data(folder)
                run_page(read_page(support.read(path)), folder)
            end)
        end
    end

    it("of the tutorial runs in an empty folder with no warning, and so do its commands", function()
        local folder <close> = support.folder()
        local text = support.read("docs/tutorial.md")
        for language in text:gmatch("\n```([^\n]*)\n.-\n```") do
            assert(language == "lua" or language == "sh", "a block that does not run: " .. language)
        end
        local page = read_page(text)
        assert.equal("", run_page(page, folder).errors)
        assert(lfs.mkdir(folder "bin") and lfs.link(support.executable, folder "bin/costate", true))
        local run = support.run({ "sh", "-ec", table.concat(page.commands, "\n") },
            { cwd = folder.path, env = { "PATH=" .. folder "bin" .. ":" .. os.getenv("PATH") } })
        assert(run.code == 0, run.output .. run.errors)
        assert.matches("reproduced", run.output:lower())
    end)

    it("of a page fails if it raises an error or prints something else", function()
        local folder <close> = support.folder()
        local function run(code) return run_page(read_page("Text\n```lua\n" .. code .. "\n```\n"), folder) end
        run("print(math.pi, 2, true) --> 3.142 2 true")
        support.fails(function() run("print(math.pi) --> 3.141") end, "line 3 shows 3.141")
        support.fails(function() run("print(1, 2) --> 1") end, "line 3 shows 1")
        support.fails(function() run("critical.slove()") end, "page.lua:3")
    end)
end)
