-- Compares packed results with those of a rerun.
local json = require "vm.study.json"
local tables = require "vm.study.tables"
local text = require "costate.text"
local value = require "costate.study.value"

local compare = {}

-- Rounding differs between CPUs by far less than these, also after a solver has amplified it.
local RELATIVE, ABSOLUTE = 1e-8, 1e-12

-- A number that is printed this precisely may round the other way.
local DIGITS_THAT_FLIP = 6
local MOST_SHOWN_OF_ONE = 5

---@class vm.Comparison
---@field lines string[] what differs
---@field values integer how many were compared
---@field worst number the largest share of its tolerance that an accepted number used
---@field package shown integer differences in the present record or file
local Comparison = {}
Comparison.__index = Comparison

---@return vm.Comparison
function compare.new()
    return setmetatable({ lines = {}, values = 0, worst = 0, shown = 0 }, Comparison)
end

---@param format string
---@param ... any
function Comparison:differs(format, ...)
    self.shown = self.shown + 1
    if self.shown <= MOST_SHOWN_OF_ONE then table.insert(self.lines, format:format(...)) end
end

---@param name string
---@param is_fresh boolean
function Comparison:one_sided(name, is_fresh)
    self:differs("%s: %s", name, is_fresh and "the rerun makes it, but it is not packed" or "the rerun lacks it")
end

---@param name string of the record or file that is done
function Comparison:close(name)
    if self.shown > MOST_SHOWN_OF_ONE then
        table.insert(self.lines, ("%s: %d more differences"):format(name, self.shown - MOST_SHOWN_OF_ONE))
    end
    self.shown = 0
end

---@param name string
---@param packed number
---@param fresh number
---@param allowed number
function Comparison:numbers(name, packed, fresh, allowed)
    self.values = self.values + 1
    if packed == fresh or (packed ~= packed and fresh ~= fresh) then return end
    local gap = math.max(math.abs(fresh + 0.0 - packed), math.type(packed - fresh) == "integer" and 1 or 0)
    if gap <= allowed and gap < math.huge then
        self.worst = math.max(self.worst, gap / allowed)
        return
    end
    local function spell(number) return number - number == 0 and value.exact(number) or text.number(number) end
    self:differs("%s: packed %s, rerun %s; off by %.3g%s, and %.3g is allowed", name, spell(packed), spell(fresh), gap,
        packed ~= 0 and (" (relative %.3g)"):format(gap / math.abs(packed)) or "", allowed)
end

---@param item any
---@return string
local function describe(item)
    if type(item) == "table" then return #item > 0 and ("a list of %d"):format(#item) or "a table" end
    if type(item) == "string" then
        return ('"%s"'):format(#item > 100 and json.unicode(item:sub(1, 100)) .. "…" or item)
    end
    return item == nil and "nothing" or tostring(item)
end

---@param name string
---@param packed any
---@param fresh any
---@param rule {relative?: number, absolute?: number}
---@param scale? number the largest entry of the matrix that they are in
function Comparison:data(name, packed, fresh, rule, scale)
    if type(packed) == "number" and type(fresh) == "number" then
        local is_count = math.type(packed) == "integer" and math.type(fresh) == "integer"
        return self:numbers(name, packed, fresh, math.max(rule.absolute or ABSOLUTE * (scale or 1),
            (rule.relative or is_count and 0 or RELATIVE) * math.abs(packed)))
    end
    if type(packed) ~= "table" or type(fresh) ~= "table" or #packed ~= #fresh then
        self.values = self.values + 1
        return packed == fresh or self:differs("%s: packed %s, rerun %s", name, describe(packed), describe(fresh))
    end
    for _, row in ipairs(tables.is_matrix(fresh) and fresh or {}) do
        for _, entry in ipairs(row) do
            if type(entry) == "number" and entry - entry == 0 then scale = math.max(scale or 1, math.abs(entry)) end
        end
    end
    for i = 1, #fresh do self:data(("%s[%d]"):format(name, i), packed[i], fresh[i], rule, scale) end
    for _, key in ipairs(value.field_names { packed, fresh }) do
        self:data(name .. "." .. key, packed[key], fresh[key], rule)
    end
end

---The tolerances are the rerun's, which come from the script.
---@param packed table
---@param fresh table
function Comparison:records(packed, fresh)
    for _, name in ipairs(value.field_names { packed, fresh }) do
        local old, new, title = packed[name], fresh[name], ("record '%s'"):format(name)
        if type(old) ~= "table" or not new then
            self:one_sided(title, new ~= nil)
        elseif new.compare ~= false then
            self:data(title, old.value, new.value, new)
        end
        self:close(title)
    end
end

---A line as its numbers, and the words between them. Digits inside a name are no number.
---@param line string
---@return string words
---@return string[] numbers
local function split_numbers(line)
    local numbers, words, from, at = {}, {}, 1, 1
    while true do
        local first, last = line:find("%d+%.?%d*", at)
        if not first then break end
        last = select(2, line:find("^[eE][-+]?%d+", last + 1)) or last
        if not line:sub(first - 1, first - 1):find("[%a_]") then
            if first > from and line:find("^[-+]", first - 1) then first = first - 1 end
            words[#words + 1], numbers[#numbers + 1], from = line:sub(from, first - 1), line:sub(first, last), last + 1
        end
        at = last + 1
    end
    words[#words + 1] = line:sub(from)
    -- Columns shift with the widths of their numbers, and the sign of NaN depends on the CPU.
    return table.concat(words, "#"):gsub("%s", ""):gsub("%-nan", "nan"), numbers
end

---@param word string
---@return number
local function last_digit(word)
    local whole, fraction, exponent = word:match("(%d+)%.?(%d*)[eE]?(.*)")
    local digits = #(whole .. fraction):gsub("^0+", "")
    return #fraction > 0 and digits >= DIGITS_THAT_FLIP and 1.001 * 10 ^ ((tonumber(exponent) or 0) - #fraction) or 0
end

---Text agrees if its numbers do, and all else but spaces is the same.
---@param name string
---@param packed string
---@param fresh string
function Comparison:text(name, packed, fresh)
    local next_packed, next_fresh = packed:gmatch("[^\n]*"), fresh:gmatch("[^\n]*")
    for number = 1, math.huge do
        local old, new = next_packed(), next_fresh()
        if not old and not new then break end
        local place = ("%s, line %d"):format(name, number)
        local old_words, old_numbers = split_numbers(old or "")
        local new_words, new_numbers = split_numbers(new or "")
        if old_words ~= new_words or #old_numbers ~= #new_numbers then
            self:differs("%s: packed %s, rerun %s", place, describe(old), describe(new))
        else
            for i, word in ipairs(new_numbers) do
                local x, y = tonumber(old_numbers[i]) --[[@as number]], tonumber(word) --[[@as number]]
                local is_count = math.type(x) == "integer" and math.type(y) == "integer"
                self:numbers(place, x, y, is_count and 0 or math.max(ABSOLUTE, RELATIVE * math.abs(x),
                    last_digit(word)))
            end
        end
    end
    self:close(name)
end

return compare
