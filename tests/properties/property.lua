-- Runs a check on seeded random cases. COSTATE_SEED is the first seed (1), and COSTATE_SEEDS how many to run (1).
local it = require("busted").it

local MOST_REPORTED = 10

local function setting(name)
    local value = math.tointeger(tonumber(os.getenv(name) or 1))
    assert(value and value > 0, name .. " must be a positive whole number")
    return value
end

local first, count = setting "COSTATE_SEED", setting "COSTATE_SEEDS"

-- The first line of an error, placed in the spec rather than in the assertion that raised it.
local function locate(message)
    local place = debug.traceback():match "[%w_]+_spec%.lua:%d+" or "?"
    return place .. ": " .. tostring(message):match "[^\n]*":gsub("^%S+%.lua:%d+: ", "")
end

-- Declares a spec that calls check(rng, size) for each size and seed. Each case has a stream of its own.
return function(name, sizes, check)
    it(name, function()
        local failures = {}
        for seed = first, first + count - 1 do
            for case, size in ipairs(sizes) do
                local ok, message = xpcall(check, locate, random.new(seed):split(case), size)
                if not ok then
                    table.insert(failures, ("COSTATE_SEED=%d, case %d (size %d, %s kernels): %s")
                        :format(seed, case, size, costate.machine().kernels, message))
                end
            end
        end
        if #failures > 0 then
            error(("%d of %d cases fail\n%s"):format(#failures, count * #sizes,
                table.concat(failures, "\n", 1, math.min(#failures, MOST_REPORTED))), 0)
        end
    end)
end
