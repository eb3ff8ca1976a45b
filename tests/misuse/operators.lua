-- Spoils what has no example of its own: operators, indexing, the callable modules, and the `self` of every method.
--   costate-faults operators.lua
local class = require "costate.class"
local judge = require "tests.misuse.judge"
local spoilers = require "tests.misuse.spoilers"
local trial = require "tests.faults.trial"

local function square() return matrix { { 2, 0 }, { -4, 3 } } end

local bad = table.move(spoilers.general, 1, #spoilers.general, 1, {})
for _, spoiler in ipairs(spoilers.shaped_like(square())) do table.insert(bad, spoiler) end

local function try(what, spoiler, call)
    trial.start("%s with %s", what, spoiler[1])
    judge.call(call, { spoiler[2], n = 1 }, { nan = spoiler.missing })
end

local OPERANDS = {
    ["a matrix"] = square, ["a column"] = function() return square():col(1) end,
    ["a mask"] = function() return square():gt(1) end, ["a row"] = function() return square()[1] end,
}
local USES = {
    "return A[x]", "return A(x)", "return A(x, 1)", "return A(1, x)", "return A(x, x)", "A[x] = 1", "A[1] = x",
    "A[x] = x", "A[':'] = x", "A[x] = A", "A.rows = x",
}
for operator in ("+ - * / % ^ & | ~ .. == < <="):gmatch("%S+") do
    table.insert(USES, ("return A %s x"):format(operator))
    table.insert(USES, ("return x %s A"):format(operator))
end

for name, make in pairs(OPERANDS) do
    for _, use in ipairs(USES) do
        local code = assert(load("local A, x = ... " .. use, "=use"))
        for _, spoiler in ipairs(bad) do
            try(("%s, for %s,"):format(use, name), spoiler, function(x) return code(make(), x) end)
        end
        try(("%s, for %s,"):format(use, name), { "itself", make() }, function(x) return code(x, x) end)
    end
end

for name, module in pairs { matrix = matrix, plot = plot } do
    for _, spoiler in ipairs(bad) do
        try(name, spoiler, module)
        try(name .. "'s second argument", spoiler, function(x) return module(square(), x) end)
    end
end

-- Nobody calls a metamethod by name by accident, so any error will do, but no crash.
for _, value in ipairs { square(), square()[1], random.new(1) } do
    for name, metamethod in pairs(getmetatable(value)) do
        for _, spoiler in ipairs(type(metamethod) == "function" and bad or {}) do
            trial.start("%s with %s", name, spoiler[1])
            pcall(metamethod, spoiler[2], 1, 1)
            pcall(metamethod, spoiler[2], spoiler[2], spoiler[2])
        end
    end
end

for name in pairs(package.preload) do
    if name:find("^costate%.") then require(name) end
end
for name, metatable in pairs(class.registry) do
    for key, method in pairs(metatable.methods) do
        -- The hooks are called only through their own value's metatable.
        local is_public = key ~= "describe" and key ~= "figure" and name ~= "family of problems"
        for _, spoiler in ipairs(is_public and spoilers.general or {}) do try(name .. ":" .. key, spoiler, method) end
    end
end
