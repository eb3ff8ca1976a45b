-- What the specs share.
local assert = require "luassert"
local json = require "dkjson"
local lfs = require "lfs"
local system = require "costate.native.system"

local support = {}

support.root = lfs.currentdir()
support.executable = lfs.symlinkattributes("/proc/self/exe", "target")

-- The same program with the module `inject` of tests/faults/inject.c.
support.injectable = support.executable .. "-faults"

-- Whether this is `make test-sanitize`.
support.sanitized = os.getenv("ASAN_OPTIONS") ~= nil

-- The folder of third-party samples, or nil. Specs that need it are skipped without it.
support.shared = os.getenv("COSTATE_SHARED")

function support.read(path)
    local file <close> = assert(io.open(path, "rb"))
    return file:read("a")
end

function support.write(path, text)
    local file <close> = assert(io.open(path, "wb"))
    assert(file:write(text))
    return path
end

function support.read_json(path, null)
    return (assert(json.decode(support.read(path), 1, null, nil)))
end

-- Right answers from independent programs.
function support.cases(name)
    return support.read_json(("%s/tests/cases/%s.json"):format(support.root, name))
end

-- `local folder <close> = support.folder()`; folder "name" is a path in it.
function support.folder()
    local path = select(2, system.run("", "mktemp", "-d")):gsub("\n", "")
    return setmetatable({ path = path }, {
        __call = function(_, name) return path .. "/" .. name end,
        __close = function() system.run("", "rm", "-rf", path) end,
    })
end

-- Runs a command, with options.input, options.cwd and options.env (a list of NAME=VALUE).
function support.run(command, options)
    options = options or {}
    local words = { "env", "-C", options.cwd or ".", table.unpack(options.env or {}) }
    table.move(command, 1, #command, #words + 1, words)
    local code, output, errors = system.run(options.input or "", table.unpack(words))
    return { code = code, output = output, errors = errors }
end

-- Runs the costate under test.
function support.costate(arguments, options)
    return support.run({ support.executable, table.unpack(arguments) }, options)
end

-- Runs a script of tests/ that is written on tests/faults/trial.lua, in a scratch folder.
function support.without_faults(script, ...)
    local folder <close> = support.folder()
    local run = support.run(
        { "timeout", "-s", "KILL", "600", support.injectable, ("%s/tests/%s.lua"):format(support.root, script), ... },
        { cwd = folder.path, env = { ("LUA_PATH_5_4=%s/?.lua;;"):format(support.root) } })
    assert(run.code == 0, ("it ended with code %d, at: %s"):format(run.code, run.errors:sub(-300)))
    assert.is_nil(run.output:match("FAULT [^\n]*"))
end

-- Runs an example in a scratch folder, checks its figure, and returns what it printed.
function support.run_example(name)
    local folder <close> = support.folder()
    local run = support.costate({ ("%s/examples/%s.lua"):format(support.root, name) }, { cwd = folder.path })
    assert.equal("", run.errors)
    assert.matches("^\x89PNG", support.read(folder(name .. ".png")))
    return run.output
end

local function distance(expected, actual)
    if type(expected) == "number" and type(actual) == "number" then
        return math.abs(actual - expected), math.abs(expected)
    end
    expected, actual = matrix(expected), matrix(actual)
    assert.same({ expected.rows, expected.cols }, { actual.rows, actual.cols })
    -- Quartering keeps a norm near the overflow threshold finite.
    local scale = expected:norm() == math.huge and 4 or 1
    return (actual / scale - expected / scale):norm(), (expected / scale):norm()
end

-- Numbers or matrices agree to an absolute tolerance, in the Frobenius norm.
function support.near(expected, actual, tolerance)
    local gap = distance(expected, actual)
    assert(gap <= tolerance, ("off by %.3g, not within %.3g\nexpected %s\ngot %s")
        :format(gap, tolerance, expected, actual), 2)
end

-- The same, relative to the expected value unless that is zero.
function support.close(expected, actual, tolerance)
    local gap, size = distance(expected, actual)
    if size > 0 then gap = gap / size end
    assert(gap <= tolerance, ("relative error %.3g, not within %.3g\nexpected %s\ngot %s")
        :format(gap, tolerance, expected, actual), 2)
end

-- The call raises an error that holds every phrase.
function support.fails(call, ...)
    local ok, message = pcall(call)
    assert(not ok, "no error was raised", 2)
    for _, phrase in ipairs { ... } do
        assert(tostring(message):find(phrase, 1, true), ("%q is not in: %s"):format(phrase, message), 2)
    end
    return message
end

-- A random symmetric positive definite matrix with the given condition number.
function support.covariance(rng, d, condition)
    local Q = rng:normal(d, d):svd()
    return Q * matrix.diag(matrix.logspace(0, -math.log(condition, 10), d)) * Q.T
end

return support
