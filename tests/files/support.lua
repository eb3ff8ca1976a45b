-- What the specs of files share.
local assert = require "luassert"
local support = require "tests.support"

local files = { NAN = 0 / 0, samples = support.root .. "/tests/files/samples" }

-- The same size and the same doubles, with NaN equal to NaN.
function files.same(expected, actual, name)
    expected = matrix(expected)
    assert.same({ expected.rows, expected.cols }, { actual.rows, actual.cols }, name)
    for i = 1, expected.rows do
        for j = 1, expected.cols do
            local a, b = expected(i, j), actual(i, j)
            if a ~= b and (a == a or b == b) then
                error(("%s: (%d, %d) is %.17g, not %.17g"):format(name or "", i, j, b, a), 2)
            end
        end
    end
end

local path = os.tmpname()
files.scratch = setmetatable({}, { __gc = function() os.remove(path) end })

-- Loads a file that holds these bytes.
function files.load(bytes, options)
    return matrix.load(support.write(path, bytes), options)
end

function files.refuses(bytes, ...)
    return support.fails(function() files.load(bytes) end, path, ...)
end

-- Runs Python, with NumPy and SciPy, in a folder.
function files.python(folder, code)
    local result = support.run({ "/usr/bin/python3", "-c", "import numpy as np, scipy.io as sio\n" .. code },
        { cwd = folder.path })
    assert.equal(0, result.code, result.errors)
    return result.output
end

return files
