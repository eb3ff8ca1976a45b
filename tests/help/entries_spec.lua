local annotations = require "costate.help.annotations"
local class = require "costate.class"
local help = require "costate.help"
local suggest = require "costate.suggest"
local support = require "tests.support"
local topics = require "costate.help.topics"

local HOOKS = { describe = true, figure = true }
local INTERNAL_TYPES = { ["family of problems"] = true }

describe("help has an entry", function()
    local function missing_from(owner, functions, missing)
        for _, key in ipairs(suggest.names(functions)) do
            local value = functions[key]
            if type(value) == "table" or type(value) == "function" and not HOOKS[key] then
                if not topics.of_value(value) then table.insert(missing, owner .. key) end
                if type(value) == "table" then missing_from(owner .. key .. ".", value, missing) end
            end
        end
        return missing
    end

    it("for every public function and module", function()
        assert.same({}, missing_from("", costate, {}))
    end)

    it("for every type of result, and each of its methods", function()
        for name in pairs(package.preload) do
            if name:find("^costate%.") then require(name) end
        end
        local missing = missing_from("Random:", getmetatable(random.new(1)).methods, {})
        for name, metatable in pairs(class.registry) do
            if not INTERNAL_TYPES[name] then
                if not topics.of_value(setmetatable({}, metatable)) then table.insert(missing, name) end
                missing_from(name .. ":", metatable.methods, missing)
            end
        end
        assert.same({}, missing)
    end)

    it("that misses a function with no comment", function()
        assert.same({ "novel" }, missing_from("", { solve = critical.solve, novel = function() end }, {}))
    end)

    it("for each type from a single declaration of its fields", function()
        local declared_in, repeated = {}, {}
        for _, comment in ipairs(require "costate.help.comments") do
            local name = comment.text:match("@class costate%.(%w+)[^\n]*\n@field")
            if name and declared_in[name] then table.insert(repeated, name .. " in " .. comment.file) end
            if name then declared_in[name] = comment.file end
        end
        assert.same({}, repeated)
    end)
end)

describe("the entry", function()
    for _, topic in ipairs(topics.list) do
        if topic.kind == "function" or #topic.declared.examples > 0 then
            it("of " .. topic.name .. " has an example that runs, and the right options and fields", function()
                assert(topic.declared.description ~= "", "it has no description")
                assert(#topic.declared.examples > 0, "it has no example")
                local folder <close> = support.folder()
                local run = support.costate({ support.root .. "/tests/help/probe.lua", topic.name },
                    { cwd = folder.path })
                assert(run.code == 0, run.errors)
                if topic.kind ~= "function" then return end

                local report = support.read_json(folder "probe.json")
                assert(report.called, "its example does not call it")
                local accepted = table.concat(report.options, " ")
                local documented = table.concat(help.option_names(topic.name) or {}, " ")
                assert(accepted == documented, ("it accepts: %s\nits entry has: %s"):format(accepted, documented))
                if not report.result then return end
                local undocumented = {}
                for _, name in ipairs(report.result.fields) do undocumented[name] = true end
                for _, field in ipairs(annotations.fields(report.result.type)) do undocumented[field.name] = nil end
                assert.same({}, suggest.names(undocumented), "fields of " .. report.result.type .. " with no entry")
            end)
        end
    end
end)
