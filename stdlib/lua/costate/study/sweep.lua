-- Runs the cases of a sweep in workers, so that no case sees what another did.
local cases = require "costate.study.cases"
local check = require "costate.check"
local errors = require "costate.native.error"
local native = require "costate.native.study"
local parallel = require "costate.parallel"
local pool = require "costate.native.pool"
local random = require "costate.random"
local reach = require "costate.study.reach"
local rows = require "costate.study.rows"
local state = require "costate.study.state"
local system = require "costate.native.system"
local value = require "costate.study.value"

local WHERE, MOST_FAILURES_SHOWN = "study.sweep", 10

-- Past this, a new worker for each case costs less than looking for changes.
local SECONDS_OF_A_FORK = 1e-3

local OPTIONS = {
    name = check.that("made of letters, digits, spaces, '-' and '_'", function(name)
        return type(name) == "string" and #name <= 100 and name:find("^[%w\128-\255][%w\128-\255 _-]*$")
    end),
    seed = check.integer,
    jobs = check.count,
}

---@class costate.SweepPlan
---@field name string
---@field seed integer
---@field jobs? integer
---@field cases table[]
---@field work function
---@field results table<integer, table> the named results of each case that is done
---@field failures table<integer, string>
---@field root costate.Random
local Plan = {}
Plan.__index = Plan

---@param item any
---@return boolean
local function is_stream(item)
    return errors.describe(item) == "a random stream"
end

---@param a any
---@param b any
---@return boolean
local function is_same(a, b)
    return a == b or (a ~= a and b ~= b)
end

---@param case table
---@param result any
---@return table
local function named_results(case, result)
    if result == nil then return {} end
    local is_named = type(result) == "table" and not value.result_type(result)
    for name in next, is_named and result or {} do is_named = is_named and type(name) == "string" end
    local named = is_named and cases.copy(result) or { value = result }
    for name, item in next, case do
        if named[name] ~= nil and not is_same(named[name], item) then
            check.fail("it returned another '%s' than its parameter of that name; rename the result", name)
        end
        named[name] = nil
    end
    return named
end

---A function that runs one case in a worker. A worker whose case changed a shared variable is replaced by a fresh
---one, so the results do not depend on which cases shared a worker.
---@return fun(index: integer): table
function Plan:case_runner()
    local shared, streams, numbers = reach.objects(self.work), {}, cases.stream_numbers(self.cases)
    local has_coroutine = false
    for _, item in ipairs(shared) do
        has_coroutine = has_coroutine or type(item) == "thread"
        if io.type(item) == "file" then
            check.fail("%s: the function uses a file that is already open, in which the workers' lines would mix; "
                .. "return the values, and save the rows", WHERE)
        end
        if type(item) == "userdata" and is_stream(item) then table.insert(streams, item) end
    end
    local function timed_checksum()
        local start = system.now()
        return native.checksum(shared), system.now() - start
    end
    local pristine, seconds = timed_checksum()
    -- The state of a coroutine cannot be seen.
    local always_retire = has_coroutine
        or seconds > SECONDS_OF_A_FORK and select(2, timed_checksum()) > SECONDS_OF_A_FORK

    return function(index)
        local case, own = self.cases[index], {}
        for _, item in next, case do
            if type(item) ~= "number" and type(item) ~= "string" then own = nil end
        end
        own = own or reach.objects(case)
        local own_before, streams_before = native.checksum(own), native.checksum(streams)
        local stream = self.root:split(numbers[index])
        state.in_case, state.sweeps, state.seed = true, 0, stream:split(1):integer(0, math.maxinteger)
        math.randomseed(state.seed)

        local _ <close> = setmetatable({}, { __close = function()
            if always_retire or native.checksum(shared) ~= pristine or native.checksum(own) ~= own_before then
                pool.retire()
            end
        end })
        local result = self.work(cases.copy(case), stream:split(0))
        if native.checksum(streams) ~= streams_before then
            check.fail("it drew from a random stream made outside the sweep, which would give every case the same "
                .. "numbers; draw from the function's second argument")
        end
        return named_results(case, result)
    end
end

---Runs `compute` for some of the cases, and hands each outcome to `collect`.
---@param indices integer[]
---@param compute fun(index: integer): any
---@param collect fun(index: integer, ok: boolean, outcome: any)
function Plan:run(indices, compute, collect)
    parallel.each(#indices, function(task) return compute(indices[task]) end,
        function(task, ok, outcome) collect(indices[task], ok, outcome) end,
        { label = self.name, jobs = self.jobs, isolate = true })
end

---Says which cases failed, and returns how many.
---@return integer
function Plan:report_failures()
    local failed = value.sorted_keys(self.failures)
    for position, index in ipairs(failed) do
        local line = ("%s: case %d of %d (%s) failed: %s")
            :format(self.name, index, #self.cases, cases.describe(self.cases[index]), self.failures[index])
        -- The case that holds this sweep is the one to fail.
        if state.in_case then error(line, 0) end
        table.insert(state.failures, line)
        if position <= MOST_FAILURES_SHOWN then io.stderr:write("costate: ", line, "\n") end
    end
    if #failed > MOST_FAILURES_SHOWN then
        io.stderr:write(("costate: %s: %d more cases failed\n"):format(self.name, #failed - MOST_FAILURES_SHOWN))
    end
    return #failed
end

---@return costate.SweepRows
function Plan:rows()
    if self:report_failures() == #self.cases and #self.cases > 0 then check.fail("%s: every case failed", self.name) end
    local list = {}
    for index, case in ipairs(self.cases) do
        local row = self.results[index]
        if row then
            for name, item in next, case do row[name] = item end
            list[#list + 1] = row
        end
    end
    return rows.new(list, value.field_names(self.cases))
end

---@param given any
---@param work any
---@param options? costate.SweepOptions
---@return costate.SweepRows
return function(given, work, options)
    local plan = setmetatable(check.options(WHERE, options, OPTIONS), Plan)
    plan.cases, plan.work = cases.list(given), check.callable(WHERE, "the second argument", work)
    state.sweeps = state.sweeps + 1
    plan.root = random.new(plan.seed or state.seed):split(plan.seed and 0 or state.sweeps)
    plan.name, plan.seed = plan.name or ("sweep-%d"):format(state.sweeps), plan.seed or state.seed
    plan.results, plan.failures = {}, {}
    if state.session and not state.in_case then return state.session:sweep(plan) end

    local all = {}
    for index = 1, #plan.cases do all[index] = index end
    plan:run(all, plan:case_runner(), function(index, ok, outcome)
        (ok and plan.results or plan.failures)[index] = outcome
    end)
    return plan:rows()
end
