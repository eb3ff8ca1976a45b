-- `pairs` and `next` in an order that is the same in every run: numbers, strings, booleans, and then tables and
-- other objects by what they hold. Lua's own order depends on addresses and on the time.
local checksum = require("costate.native.study").checksum
local matrix = require "costate.matrix"

local order = {}

local RANKS, OBJECT_RANK, OBJECT_DEPTH = { number = 1, string = 2, boolean = 3 }, 4, 4

---@param item any
---@param depth integer
---@param known table<any, string>[] the outlines so far, for each depth
---@return string
local function outline(item, depth, known)
    local kind = type(item)
    if kind == "number" then return ("%.9g"):format(item) end
    if RANKS[kind] or kind == "nil" then return tostring(item) end
    if depth == 0 then return kind end
    known[depth] = known[depth] or {}
    if known[depth][item] then return known[depth][item] end
    local parts = {}
    local function add(key, part)
        local text = outline(part, depth - 1, known)
        parts[#parts + 1] = outline(key, depth - 1, known) .. "=" .. (#text > 64 and checksum { text } or text)
    end
    if kind == "function" then
        local info = debug.getinfo(item, "Su")
        add(info.short_src, info.linedefined)
        for position = 1, info.nups do add(position, (select(2, debug.getupvalue(item, position)))) end
    end
    for key, part in next, matrix.is(item) and item:tolist() or kind == "table" and item or {} do add(key, part) end
    table.sort(parts)
    known[depth][item] = table.concat(parts, ",")
    return known[depth][item]
end

---@param t table
---@return fun(a: any, b: any): boolean
local function precedence(t)
    local known = {}
    return function(a, b)
        local rank, other = RANKS[type(a)] or OBJECT_RANK, RANKS[type(b)] or OBJECT_RANK
        if rank ~= other then return rank < other end
        if rank < RANKS.boolean then return a < b end
        local first, second = outline(a, OBJECT_DEPTH, known), outline(b, OBJECT_DEPTH, known)
        if first ~= second then return first < second end
        return outline(rawget(t, a), OBJECT_DEPTH, known) < outline(rawget(t, b), OBJECT_DEPTH, known)
    end
end

---@param t table
---@return any[]
local function sorted_keys(t)
    local keys, count, kind, ascending = {}, 0, nil, true
    for key in next, t do
        count = count + 1
        keys[count], ascending = key, ascending and key == count
        if count == 1 then kind = type(key) elseif kind ~= type(key) then kind = nil end
    end
    if not ascending then table.sort(keys, kind ~= "string" and kind ~= "number" and precedence(t) or nil) end
    return keys
end

---Like `pairs`, with no metamethod.
---@param t table
---@return function, table
function order.raw_pairs(t)
    local keys, position = sorted_keys(t), 0
    return function()
        while true do
            position = position + 1
            local key = keys[position]
            if key == nil then return nil end
            local item = rawget(t, key)
            if item ~= nil then return key, item end
        end
    end, t
end

local lua_pairs = pairs

---@param t any
---@return function, any, any
function order.pairs(t)
    local metatable = debug.getmetatable(t)
    if metatable and rawget(metatable, "__pairs") then return lua_pairs(t) end
    if type(t) ~= "table" then error(("bad argument #1 to 'pairs' (table expected, got %s)"):format(type(t)), 2) end
    return order.raw_pairs(t)
end

-- The keys of each table that `next` is walking.
local walks = setmetatable({}, { __mode = "k" })

---@param t table
---@param key any which the walk may have removed
---@return {keys: any[], positions: table}
local function walk_through(t, key)
    if walks[t] and walks[t].positions[key] then return walks[t] end
    local keys, positions, precedes, before = sorted_keys(t), {}, precedence(t), 0
    for position, other in ipairs(keys) do positions[other] = position end
    while not positions[key] and keys[before + 1] ~= nil and precedes(keys[before + 1], key) do before = before + 1 end
    positions[key] = positions[key] or before
    walks[t] = { keys = keys, positions = positions }
    return walks[t]
end

---@param t table
---@param key? any
---@return any, any
function order.next(t, key)
    if type(t) ~= "table" then error(("bad argument #1 to 'next' (table expected, got %s)"):format(type(t)), 2) end
    if key == nil then
        local precedes, first = precedence(t), next(t)
        if first == nil then return nil end
        for other in next, t, first do
            if precedes(other, first) then first = other end
        end
        walks[t] = nil
        return first, rawget(t, first)
    end
    local walk = walk_through(t, key)
    for position = walk.positions[key] + 1, #walk.keys do
        local item = rawget(t, walk.keys[position])
        if item ~= nil then return walk.keys[position], item end
    end
    return nil
end

-- Lua picks the pivots of a longer list from the clock, which would shuffle items that compare equal.
local LONGEST_WITH_FIXED_PIVOTS = 100

---`table.sort`, with the same result in every run.
---@param list any[]
---@param precedes? fun(a: any, b: any): any
function order.sort(list, precedes)
    if not precedes or type(list) ~= "table" or #list <= LONGEST_WITH_FIXED_PIVOTS then
        return table.sort(list, precedes)
    end
    local items, positions = table.move(list, 1, #list, 1, {}), {}
    for i = 1, #list do positions[i] = i end
    table.sort(positions, function(i, j)
        if i < j then return not precedes(items[j], items[i]) end
        return i ~= j and precedes(items[i], items[j])
    end)
    for i, position in ipairs(positions) do list[i] = items[position] end
end

return order
