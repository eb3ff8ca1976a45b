-- Values to put where they do not belong. Each is { name, value }, and may be `missing`: it holds NaN, or `long`: a count that
-- honestly asks for a long run.
local spoilers = {}

local NAN, INF = 0 / 0, 1 / 0

local function holding_itself(key)
    local value = {}
    value[key] = value
    return value
end

local function nested(depth)
    local value = { 1 }
    for _ = 1, depth do value = { value } end
    return value
end

local net = flow.problem { R = 2, lambda = 1 }

spoilers.general = {
    { "nil" }, { "true", true }, { "a string", "text" }, { "an empty string", "" }, { "an empty table", {} },
    { "a list of strings", { "a", "b" } }, { "a function", function() end }, { "a file", io.stdin },
    { "a coroutine", coroutine.create(print) }, { "a random stream", random.new(1) }, { "a problem", net },
    { "a critical point", critical.solve(net) }, { "a figure", plot.lines { y = { 1, 2 } } },
    { "a row of a matrix", matrix.eye(2)[1] }, { "a mask", matrix.eye(2):gt(0) },
    { "a list that holds itself", holding_itself(1) }, { "a table that holds itself", holding_itself("x") },
    { "a list nested 100000 deep", nested(1e5) }, { "a ragged list", { { 1, 2 }, { 3 } } },
    { "0", 0 }, { "-1", -1 }, { "0.5", 0.5 }, { "1e300", 1e300 }, { "-1e308", -1e308 }, { "a denormal", 5e-324 },
    { "2^31 - 1", (1 << 31) - 1, long = true }, { "2^31", 1 << 31, long = true }, { "2^53", 1 << 53, long = true },
    { "the largest integer", math.maxinteger, long = true }, { "the least integer", math.mininteger },
    { "an empty matrix", matrix.zeros(0, 0) }, { "a 0x3 matrix", matrix.zeros(0, 3) },
    { "a 7x5 matrix", matrix.ones(7, 5) }, { "a tall empty matrix", matrix.zeros((1 << 31) - 1, 0), long = true },
    { "a wide empty matrix", matrix.zeros(0, (1 << 31) - 1), long = true },
    { "odd bytes", "%s%n\0\255" }, { "a long string", ("x"):rep(1e5) },
    { "NaN", NAN, missing = true }, { "Inf", INF },
}

local ENTRIES = {
    { "NaN", NAN, missing = true }, { "Inf", INF }, { "-Inf", -INF },
    { "1e308", 1e308 }, { "1e150", 1e150 }, { "1e-150", 1e-150 }, { "a denormal", 5e-324 }, { "0", 0 },
}

-- A copy of a matrix, or of lists of numbers and matrices, with `change` applied to each entry.
local function mapped(value, change)
    if matrix.is(value) then return value:map(change) end
    if type(value) == "number" then return change(value) end
    if type(value) ~= "table" or getmetatable(value) then return value end
    local copy = {}
    for key, item in pairs(value) do copy[key] = math.type(key) and mapped(item, change) or item end
    return copy
end

-- Values in the shape of a good one, so that they pass the checks of type and size.
function spoilers.shaped_like(good)
    local count, largest, list = 0, 0, {}
    if type(good) == "number" or matrix.is_mask(good) then return list end
    mapped(good, function(x)
        count, largest = count + 1, math.max(largest, math.abs(x))
        return x
    end)
    for _, entry in ipairs(count > 0 and ENTRIES or {}) do
        local name, bad, position = entry[1], entry[2], 0
        local function add(how, change)
            table.insert(list, { how .. name, mapped(good, change), missing = entry.missing })
        end
        add("all entries ", function() return bad end)
        add("the last entry ", function(x)
            position = position + 1
            return position == count and bad or x
        end)
        add("entries of both signs ", function()
            position = position + 1
            return position % 3 == 0 and -bad or bad
        end)
        if bad - bad == 0 and largest > 0 then add("entries up to ", function(x) return x / largest * bad end) end
    end
    return list
end

return spoilers
