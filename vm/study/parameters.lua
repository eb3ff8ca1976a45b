-- The values of --set, checked against a study's defaults.
local check = require "costate.check"
local errors = require "costate.native.error"
local matrix = require "costate.matrix"
local suggest = require "costate.suggest"
local value = require "costate.study.value"

local parameters = {}

---@param word string
---@return string
local function trim(word)
    return word:match("^%s*(.-)%s*$")
end

---The items of "a, b", "{a, b}" or "[a, b]", which may be lists themselves.
---@param word string
---@return string[]
local function items_of(word)
    word = trim(word)
    if word:match("^%b{}") == word or word:match("^%b[]") == word then word = trim(word:sub(2, -2)) end
    local items, depth, from = {}, 0, 1
    for at, mark in (word .. ","):gmatch("()([][{},])") do
        depth = depth + (mark:find("[[{]") and 1 or mark == "," and 0 or -1)
        if mark == "," and depth == 0 then items[#items + 1], from = trim(word:sub(from, at - 1)), at + 1 end
    end
    if depth ~= 0 then return { word .. " " } end
    return word == "" and {} or items
end

---@param word string
---@param default any
---@return any parsed nil if the word does not fit
---@return string expected
local function parse(word, default)
    if type(default) == "string" then return word, "text" end
    if type(default) == "boolean" then return ({ ["true"] = true, ["false"] = false })[word], "true or false" end
    if type(default) == "number" then
        local number = tonumber(word)
        if not number or number - number ~= 0 then return nil, "a number" end
        return math.type(default) == "float" and number + 0.0 or math.tointeger(number) or number, "a number"
    end
    if matrix.is(default) then
        local rows = parse(word, word:find("^%s*[[{]%s*[[{]") and { { 0.0 } } or { 0.0 })
        local ok, parsed = check.attempt(matrix --[[@as function]], rows)
        return ok and parsed or nil, "a matrix such as {{0, -1}, {1, 0}}"
    end
    if not value.is_list(default) then return nil, "set in the script, since it is a table with names" end
    local list, model = {}, default[1] == nil and 0 or default[1]
    for i, item in ipairs(items_of(word)) do
        list[i] = parse(type(model) == "string" and item:match('^"(.*)"$') or item, model)
        if list[i] == nil then
            return nil, ("a list with commas between its items, each %s"):format(select(2, parse("", model)))
        end
    end
    return list, "a list"
end

---@param defaults table
---@param settings table<string, string>
---@return table values the defaults, changed
function parameters.apply(defaults, settings)
    for _, name in ipairs(value.sorted_keys(settings)) do
        if defaults[name] == nil then
            check.fail("--set %s: the study has no such parameter; %s", name,
                suggest.hint(name, value.sorted_keys(defaults)))
        end
        local parsed, expected = parse(settings[name], defaults[name])
        if parsed == nil then
            check.fail("--set %s must be %s, but is %s", name, expected, errors.describe(settings[name]))
        end
        defaults[name] = parsed
    end
    return defaults
end

return parameters
