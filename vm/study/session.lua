-- One run of a study, in a process of its own: nothing that the script does can reach the command that judges it.
local access = require "costate.access"
local capture = require "vm.native.capture"
local check = require "costate.check"
local disk = require "vm.study.disk"
local environment = require "vm.study.environment"
local execute = require "vm.execute"
local files = require "vm.study.files"
local folders = require "vm.native.folders"
local limits = require "vm.native.limits"
local order = require "vm.study.order"
local output = require "vm.native.output"
local parameters = require "vm.study.parameters"
local pool = require "costate.native.pool"
local reach = require "costate.study.reach"
local sandbox = require "vm.study.sandbox"
local serialize = require "costate.serialize"
local state = require "costate.study.state"
local tables = require "vm.study.tables"
local value = require "costate.study.value"

local session = {}

---@class vm.Request
---@field folder string the study's, as a real path
---@field script string its name in that folder
---@field arguments string[]
---@field settings table<string, string> from --set
---@field stage string an empty folder; the results grow in its "results"
---@field jobs? integer
---@field limits? vm.Limits puts the study in the sandbox
---@field origin? string see vm.Files
---@field included? string[]
---@field aliases? table<string, string>
---@field quiet? boolean whether to hide what it prints
---@field store? string the folder of finished cases
---@field shard? {index: integer, count: integer}
---@field defer_after? integer stop at the first sweep past this number that has cases to do

---What a run leaves behind, beside its files.
---@class vm.Outcome
---@field error? string
---@field failures string[] of cases
---@field unfinished? {name: string, number: integer, cases: integer, missing: integer[], computed?: integer}
---@field printed string
---@field parameters table
---@field seed integer
---@field records table<string, costate.Record>
---@field record_names string[] in the script's order
---@field leading_columns table<string, string[]> of the records that are rows of a sweep
---@field notes string[]
---@field sweeps {name: string, cases: integer, seed: integer, file: string, preview: vm.Preview}[]
---@field previews table<string, string> SVG of each figure that was saved as PDF
---@field inputs table<string, {hash: string|false, place: string}>

---@class vm.Session: costate.StudySession
---@field request vm.Request
---@field files vm.Files
---@field outcome vm.Outcome
---@field declared? boolean
local Session = {}
Session.__index = Session

---@return vm.Outcome
local function empty_outcome()
    return {
        failures = {}, printed = "", parameters = {}, seed = state.seed, records = {}, record_names = {}, notes = {},
        leading_columns = {}, sweeps = {}, previews = {}, inputs = {},
    }
end

function Session:parameters(defaults)
    if self.declared then check.fail("study.params was called before; declare every parameter in one call") end
    self.declared = true
    local values = parameters.apply(defaults, self.request.settings)
    self.outcome.parameters = value.plain("study.params", "params", values)
    return values
end

function Session:check_settings()
    local name = not self.declared and value.sorted_keys(self.request.settings)[1]
    if name then check.fail("--set %s: the study has declared no parameters with study.params", name) end
end

function Session:record(name, record, leading_columns)
    if self.outcome.records[name] then
        check.fail("study.record: '%s' is recorded already; use another name, or record a list once", name)
    end
    self.outcome.records[name], self.outcome.leading_columns[name] = record, leading_columns
    table.insert(self.outcome.record_names, name)
end

function Session:note(markdown)
    table.insert(self.outcome.notes, markdown)
end

function Session:sweep(plan)
    self:check_settings()
    return require("vm.study.sweep")(self, plan)
end

---@param plan costate.SweepPlan
---@param header string[]
---@param cells any[][]
function Session:add_sweep(plan, header, cells)
    table.insert(self.outcome.sweeps, {
        name = plan.name, cases = #plan.cases, seed = plan.seed, preview = tables.preview(header, cells),
        file = tables.save(self.request.stage .. "/results", plan.name, header, cells),
    })
end

---Hands the outcome over, and ends the process.
---@param ending {error?: string, unfinished?: table}
function Session:finish(ending)
    local outcome = self.outcome
    outcome.error, outcome.unfinished, outcome.failures = ending.error, ending.unfinished, state.failures
    outcome.printed, outcome.inputs, outcome.seed = capture.take(), self.files.inputs, state.seed
    disk.write(self.request.stage .. "/outcome", serialize.encode(outcome))
    os.exit(true)
end

---A browser cannot show a PDF as an image, so the report gets the same figure as SVG.
function Session:preview_pdfs()
    local methods = require("costate.plot.figure").methods
    local save = methods.save
    function methods.save(figure, path, options)
        save(figure, path, options)
        if path:lower():find("%.pdf$") and not state.in_case then
            self.outcome.previews["files/" .. disk.normalize(path)] = methods.render(figure, "svg", options)
        end
        return path
    end
end

---@param request vm.Request
local function run_here(request)
    local self = setmetatable({ request = request, outcome = empty_outcome() }, Session)
    self.files = files.new {
        folder = request.folder, output = request.stage .. "/results/files", sandbox = request.limits ~= nil,
        origin = request.origin, included = request.included, aliases = request.aliases,
    }
    local env = environment.new(self.files, function(code)
        if state.in_case then os.exit(code) end
        if code ~= nil and code ~= true and code ~= 0 then
            self:finish { error = ("the script called os.exit(%s)"):format(tostring(code)) }
        end
        self:check_settings()
        self:finish {}
    end)
    env.arg = { [0] = "./" .. request.script, table.unpack(request.arguments) }

    disk.must(folders.enter(request.folder))
    capture.start(request.limits ~= nil)
    capture.echo(not request.quiet)
    pool.default_jobs(request.jobs)
    math.randomseed(state.seed)
    rawset(_G, "pairs", order.pairs)
    state.session, reach.pairs, reach.environments[env] = self, order.raw_pairs, true
    function access.guard(where, path, mode) return self.files[mode](self.files, where, path) end
    self:preview_pdfs()
    if request.limits then
        sandbox.seal(env)
        sandbox.confine(request.limits, request.stage)
        pool.limit_jobs(request.jobs)
    else
        environment.trust(env, self.files)
    end

    local loadfile = env.loadfile
    local ok, message = execute.traced(function()
        local chunk, problem = loadfile(request.script);
        (chunk or error(problem, 0))(table.unpack(request.arguments))
        self:check_settings()
        output.check()
    end)
    self:finish { error = not ok and message or nil }
end

---Runs a function in a worker, and waits for it.
---@param work fun(): any
---@return boolean ok
---@return any result or the reason for the failure
function session.isolated(work)
    local ok, result
    limits.one_blas_thread()
    local progress = require "costate.progress"
    progress.enabled = false
    require("costate.parallel").each(1, function()
        progress.enabled = true
        return work()
    end, function(_, ...) ok, result = ... end, { label = "study", isolate = true })
    return ok, result
end

---@param request vm.Request
---@return vm.Outcome
function session.run(request)
    request.jobs = request.jobs or pool.default_jobs()
    local _, ending = session.isolated(function() run_here(request) end)
    local path, outcome = request.stage .. "/outcome", empty_outcome()
    if folders.kind(path) then
        outcome = serialize.decode(disk.read(path))
    else
        outcome.error = ending:gsub("^its worker", "the study")
    end
    if request.limits and outcome.error then outcome.error = sandbox.explain(outcome.error, request.limits) end
    return outcome
end

return session
