-- Prints each case of numpy_cases.lua whose result is not NumPy's, and then how many were compared.
--   costate numpy_compare.lua ANSWERS
local answers = assert(io.open(arg[1], "rb"))

local function read()
    local rows, cols = string.unpack("=i4i4", answers:read(8))
    return matrix.frombytes(rows * cols > 0 and answers:read(8 * rows * cols) or "", rows, cols)
end

-- Written on plain lists, so that it does not lean on what it tests.
local function agree(expected, actual, tolerance)
    if expected.rows ~= actual.rows or expected.cols ~= actual.cols then return false end
    local xs, ys = expected:tolist(), matrix.frombytes(actual:tobytes(), actual.rows, actual.cols):tolist()
    local largest, gap = 0, 0
    for i, x in ipairs(xs) do
        if (x ~= x) ~= (ys[i] ~= ys[i]) then return false end
        if x == x then largest, gap = math.max(largest, math.abs(x)), math.max(gap, math.abs(x - ys[i])) end
    end
    return gap <= tolerance * largest
end

local compared = 0
for _, group in ipairs(require "tests.matrix.numpy_cases") do
    for _, shape in ipairs(group.shapes) do
        local names = setmetatable({}, { __index = _G })
        for name in ("ABPKMSTcr"):gmatch(".") do names[name] = read() end
        for _, case in ipairs(group.cases) do
            local expected, ok, actual = read(), pcall(assert(load("return " .. case[1], "=case", "t", names)))
            if not ok or not agree(expected, matrix(actual), group.tolerance) then
                print(("%s at %dx%d: %s"):format(case[1], shape[1], shape[2], ok and "differs" or actual))
            end
            compared = compared + 1
        end
    end
end
print(compared)
