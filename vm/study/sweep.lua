-- A sweep under `run`, `pack` or `verify`. A case's outcome holds all that it did: its result, what it printed and
-- wrote, and what it read. So a stored case stands in for a run, and the order of the workers never shows.
local capture = require "vm.native.capture"
local disk = require "vm.study.disk"
local matrix = require "costate.matrix"
local reach = require "costate.study.reach"
local serialize = require "costate.serialize"
local sha256 = require("vm.native.crypto").sha256
local state = require "costate.study.state"
local store = require "vm.study.store"

---@class vm.CaseOutcome
---@field result? table
---@field failure? string
---@field printed? string
---@field written? {name: string, bytes: string, append: boolean}[]
---@field reads? table<string, string|false> hashes by path
---@field variables? table<string, string|false> hashes by name
---@field volatile? boolean

---Every value that the cases can reach, as text.
---@param plan costate.SweepPlan
---@return string
local function reachable_values(plan)
    local objects, numbers, parts = reach.objects(plan.work, plan.cases), {}, {}
    for number, object in ipairs(objects) do numbers[object] = number end
    local function add(item)
        local kind = type(item)
        parts[#parts + 1] = (kind == "number" or kind == "string" or kind == "boolean") and ("%q"):format(item)
            or kind .. (item and numbers[item] or "")
    end
    for _, object in ipairs(objects) do
        add(object)
        if matrix.is(object) then add(object.rows .. sha256(object:tobytes())) end
        if type(object) == "function" then add(string.dump(object, true)) end
        if type(object) == "userdata" and tostring(object) == "random stream" then add(object:split(0):uniform()) end
        reach.each_part(object, add)
    end
    return table.concat(parts, " ")
end

---A name for everything on which the sweep's results can depend, but for what the cases read themselves.
---@param session vm.Session
---@param plan costate.SweepPlan
---@return string
local function key_of(session, plan)
    local files, hashes = session.files, {}
    for name, input in next, files.inputs do hashes[name] = input.hash end
    -- With the clock or another program in play, equal inputs no longer mean equal variables.
    return sha256(require("vm.study.json").encode {
        sha256(disk.read("/proc/self/exe")), require("costate").machine().blas:match("^%S* ?%S*"),
        session.request.script, session.request.arguments, session.request.settings, hashes, files.variables,
        state.sweeps, state.failures, plan.seed, #plan.cases, files.volatile and sha256(reachable_values(plan)) or "",
    }):sub(1, 32)
end

---@param files vm.Files
---@param outcome vm.CaseOutcome
---@return boolean
local function is_current(files, outcome)
    for path, hash in next, outcome.reads or {} do
        if files:hash((files:locate(path))) ~= hash then return false end
    end
    for name, hash in next, outcome.variables or {} do
        local content = os.getenv(name)
        if (content and sha256(content) or false) ~= hash then return false end
    end
    return true
end

---@param t table
---@return table?
local function unless_empty(t)
    return next(t) ~= nil and t or nil
end

---@param session vm.Session
---@param run_case fun(index: integer): table
---@return fun(index: integer): string
local function in_worker(session, run_case)
    local files, is_ready = session.files, false
    return function(index)
        if not is_ready then
            capture.echo(false)
            capture.take()
            is_ready = true
        end
        local case = { output = session.request.stage .. "/case-" .. index, reads = {}, variables = {}, appends = {} }
        files.case, files.volatile, files.writes = case, nil, 0
        io.output(io.stdout)
        local ok, result = pcall(run_case, index)
        local printed, written = capture.take(), {}
        if files.writes > 0 then
            for i, name in ipairs(disk.files(case.output)) do
                written[i] = { name = name, bytes = disk.read(case.output .. "/" .. name), append = case.appends[name] }
            end
            disk.remove(case.output)
        end
        return serialize.encode {
            result = ok and result or nil, failure = not ok and tostring(result) or nil,
            printed = printed ~= "" and printed or nil, written = unless_empty(written),
            reads = unless_empty(case.reads), variables = unless_empty(case.variables), volatile = files.volatile,
        }
    end
end

---Does to the study what the cases did in their workers.
---@param files vm.Files
---@param plan costate.SweepPlan
---@param outcomes vm.CaseOutcome[]
local function adopt(files, plan, outcomes)
    for index, outcome in ipairs(outcomes) do
        plan.results[index], plan.failures[index] = outcome.result, outcome.failure
        files.volatile = files.volatile or outcome.volatile
        if not is_current(files, outcome) then error(plan.name .. ": a file changed while the cases read it", 0) end
        for path in next, outcome.reads or {} do files:read(plan.name, path) end
        for name in next, outcome.variables or {} do files:getenv(name) end
    end
    for _, outcome in ipairs(outcomes) do
        for _, file in ipairs(outcome.written or {}) do
            local place = files:write(plan.name, file.name, file.append and "append" or nil)
            if file.append then disk.append(place, file.bytes) else disk.write(place, file.bytes) end
        end
    end
end

---@param session vm.Session
---@param plan costate.SweepPlan
---@return costate.SweepRows
return function(session, plan)
    local request, outcomes, missing = session.request, {}, {}
    local folder = request.store and request.store .. "/" .. key_of(session, plan)
    if folder then
        store.each(folder, function(index, bytes)
            local outcome = not outcomes[index] and serialize.decode(bytes)
            if outcome and is_current(session.files, outcome) then outcomes[index] = outcome end
        end)
    end
    for index = 1, #plan.cases do
        if not outcomes[index] then missing[#missing + 1] = index end
    end
    local progress = { name = plan.name, number = state.sweeps, cases = #plan.cases, missing = missing }
    if #missing > 0 and request.defer_after and state.sweeps > request.defer_after then
        session:finish { unfinished = progress }
    end

    local shard, tasks = #missing > 0 and request.shard, {}
    for _, index in ipairs(missing) do
        if not shard or (index - 1) % shard.count + 1 == shard.index then tasks[#tasks + 1] = index end
    end
    if #missing < #plan.cases and not request.shard then
        io.stderr:write(("costate: %s: %d of %d cases are done already\n")
            :format(plan.name, #plan.cases - #missing, #plan.cases))
    end

    local printed = 0
    local function print_in_order()
        while outcomes[printed + 1] do
            printed = printed + 1
            if outcomes[printed].printed then io.stdout:write(outcomes[printed].printed) end
        end
    end
    local journal <close> = store.open(folder or "")
    plan:run(tasks, in_worker(session, plan:case_runner()), function(index, ok, bytes)
        outcomes[index] = ok and serialize.decode(bytes) or { failure = bytes }
        plan.failures[index] = outcomes[index].failure
        if folder and not outcomes[index].failure then journal.add(index, bytes) end
        print_in_order()
    end)
    if shard then
        progress.computed = #tasks - plan:report_failures()
        session:finish { unfinished = progress }
    end
    print_in_order()
    adopt(session.files, plan, outcomes)
    local rows = plan:rows()
    session:add_sweep(plan, require("costate.study.rows").tabulate(rows, true))
    return rows
end
