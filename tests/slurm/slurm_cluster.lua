-- `make test-slurm` runs these on the cluster that tests/slurm/cluster starts.
local support = require "tests.support"
local workspace = require "tests.study.workspace"

local STUDY = [[
local params = study.params { label = "plain", log = "log" }
local rows = study.sweep({ n = { 1, 2, 3, 4, 5, 6, 7, 8 } }, function(case, rng)
    local log <close> = assert(io.open(params.log, "a"))
    log:write(case.n, "\n")
    if case.n == 7 and os.execute("test -e broken") then error("broken") end
    return { x = rng:normal() }
end)
study.record("rows", rows)
study.record("label", params.label)
]]

local function drain()
    for _ = 1, 1200 do
        if support.run { "squeue", "--noheader" }.output == "" then return end
        support.run { "sleep", "0.1" }
    end
    error("the queue did not empty")
end

local function lines(text) return select(2, text:gsub("\n", "")) end

describe("costate run --slurm", function()
    it("gives a local run's results, and keeps users' text out of the shell", function()
        local name, label = "it's $(touch a) %j.lua", "'; touch b; `touch c`\n#SBATCH --partition=none"
        local work <close> = workspace { [name] = STUDY }
        local words = { "run", name, "--set", "label=" .. label, "--set", "log=" .. work.folder "log" }
        work:expect(0, { "run", "--out", "local", table.unpack(words, 2) })
        work:expect(0, { "run", "--slurm", "--shards", "3", "--sbatch=--comment=a b", table.unpack(words, 2) },
            "8 of 8 cases to do", "shards 1-3 of 3")
        assert.matches("a b", support.run { "squeue", "--noheader", "--format=%k" }.output)
        drain()
        local results = name:gsub("lua$", "results")
        assert.equal(work:read "local/records.json", work:read(results .. "/records.json"))
        assert.equal(label, work:json(results .. "/records.json").label.value)
        assert.equal(16, lines(work:read "log"))
        assert.is_false(work:has "a" or work:has "b" or work:has "c")
        assert.matches("shard%-%d+%-3%.log",
            support.run({ "ls", results .. "/slurm" }, { cwd = work.folder.path }).output)
    end)

    it("resubmits only what is missing", function()
        local work <close> = workspace { ["s.lua"] = STUDY, broken = "" }
        local words = { "run", "s.lua", "--slurm", "--shards", "4", "--set", "log=" .. work.folder "log" }
        work:expect(0, words)
        drain()
        assert.is_false(work:json "s.results/manifest.json".complete)
        os.remove(work.folder "broken")
        work:write("log", "")
        work:expect(0, words, "1 of 8 cases to do", "shards 3 of 4")
        drain()
        assert.equal("7\n", work:read "log")
        assert.equal(8, #work:json "s.results/records.json".rows.value)
        work:expect(0, words, "8 of 8 cases are done already")
    end)

    it("submits each sweep in turn", function()
        local work <close> = workspace { ["s.lua"] = [[
            local first = study.sweep({ n = { 1, 2 } }, function(case) return { x = 10 * case.n } end)
            study.record("sums", study.sweep({ x = first:column("x") }, function(case) return case.x + 1 end))]] }
        work:expect(0, { "run", "s.lua", "--slurm" })
        drain()
        assert.same({ { x = 10, value = 11 }, { x = 20, value = 21 } }, work:json "s.results/records.json".sums.value)
        assert.matches("--merge=2", work:read "s.results/slurm/merge.sh", 1, true)
    end)

    it("reports what sbatch refuses, and does not queue a study twice", function()
        local work <close> = workspace { ["s.lua"] = STUDY }
        work:expect(1, { "run", "s.lua", "--slurm", "--sbatch=--partition=none" }, "sbatch refused", "partition")
        work:expect(0, { "run", "s.lua", "--slurm", "--sbatch=--hold" })
        work:expect(1, { "run", "s.lua", "--slurm" }, "still in the queue")
        support.run { "scancel", table.unpack { work:read "s.results/slurm/jobs":match("(%d+),(%d+)") } }
        drain()
    end)
end)
