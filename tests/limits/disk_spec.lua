local limits = require "tests.limits.support"
local support = require "tests.support"
local workspace = require "tests.study.workspace"

local shell = limits.shell

local MATRIX = "local A = random.new(1):normal(200, 200) "
local WRITERS = {
    { "csv tsv txt npy npz mat", MATRIX .. "A:save(arg[1], { format = arg[2] })" },
    { "npz mat", MATRIX .. "matrix.save_all(arg[1], { A = A, B = A })" },
    { "npz", MATRIX .. "A:save(arg[1], { compress = true })" },
    { "png svg pdf", MATRIX .. "plot.heatmap(A):save(arg[1])" },
    { "csv", "study.sweep({ n = matrix.linspace(0, 1, 2000) }, function() return { x = 0.1 } end):save(arg[1])" },
}

local STUDY = [[
local params = study.params { size = 2 }
random.new(1):normal(params.size, params.size):save("a.npy")
study.record("size", params.size)]]

local can_mount = support.run { "unshare", "-rm", "mount", "-t", "tmpfs", "none", "/tmp" }.code == 0

-- Runs a script in the folder "disk", which is a file system of so many kB that nothing else sees.
local function on_small_disk(work, kilobytes, script, ...)
    work:write("script", script)
    return shell(work, 0, ([[mkdir -p disk; unshare -rm bash -ec '
        mount -t tmpfs -o size=%dk,nr_inodes=100 none disk; cd disk; . ../script']]):format(kilobytes), ...)
end

local function each_writer(work, visit)
    for _, writer in ipairs(WRITERS) do
        work:write("w.lua", writer[2])
        for ending in writer[1]:gmatch("%S+") do visit("a." .. ending) end
    end
end

describe("a full disk", function()
    local spec = can_mount and it or pending

    spec("is an error in every writer, which leaves the old file and no other", function()
        local work <close> = workspace()
        each_writer(work, function(name)
            local run = on_small_disk(work, 16, ([[
                echo old >%s
                "$COSTATE" ../w.lua %s || echo $?
                "$COSTATE" ../w.lua new-%s || echo $?
                ls -A; cat *]]):format(name, name, name), name .. ": No space left on device")
            assert.equal(("1\n1\n%s\nold\n"):format(name), run.output)
        end)
    end)

    spec("leaves the earlier results of run, wherever it strikes", function()
        local work <close> = workspace { ["s.lua"] = STUDY }
        local run = on_small_disk(work, 128, [[
            "$COSTATE" run ../s.lua
            cp -r s.results ../before
            for pages in 0 1 2 3 4 5 6; do
                rm -rf filler s.results; cp -r ../before s.results
                head -c $((4096 * ($(stat -f -c %a .) - pages))) /dev/zero >filler
                if "$COSTATE" run ../s.lua --set size=3 2>../errors; then
                    grep -q '"value": 3' s.results/records.json && echo new || echo wrong
                else
                    grep -q "No space left on device" ../errors
                    diff -r -x failed ../before s.results && echo old || echo wrong
                fi
            done]])
        assert.matches("^old\n[old\n]*new\n[new\n]*$", run.output)
    end)

    spec("leaves them too if no folder can be made while the new ones move in", function()
        local work <close> = workspace { ["s.lua"] = 'io.open("a/b/c/d/e/f/" .. arg[1], "w"):close() print(arg[1])' }
        local run = on_small_disk(work, 128, [[
            "$COSTATE" run ../s.lua old >/dev/null
            cp -r s.results ../before
            for spare in $(seq 10 26); do
                rm -rf filler* s.results; cp -r ../before s.results
                touch $(seq -f filler%g $(($(stat -f -c %d .) - spare)))
                if "$COSTATE" run ../s.lua new &>/dev/null; then
                    cat s.results/output.txt
                else
                    diff -r -x .costate ../before s.results && echo old || echo wrong
                fi
            done]])
        assert.matches("^old\n[old\n]*new\n[new\n]*$", run.output)
    end)

    spec("leaves the earlier file of pack, and nothing of unpack, new or examples", function()
        local work <close> = workspace { ["s.lua"] = STUDY }
        work:expect(0, { "pack", "s.lua", "--set", "size=200" })
        local run = on_small_disk(work, 16, [[
            echo old >s.study; mkdir empty
            "$COSTATE" pack ../s.lua --set size=200 || echo $?
            "$COSTATE" unpack ../s.study || echo $?
            "$COSTATE" unpack ../s.study --out empty || echo $?
            TMPDIR=. "$COSTATE" verify ../s.study || echo $?
            head -c 12288 /dev/zero >filler
            "$COSTATE" new first || echo $?
            "$COSTATE" examples --all || echo $?
            rm filler; find . -type f; ls -A empty; test ! -e s; cat s.study]])
        assert.equal("1\n1\n1\n2\n1\n1\n./s.study\nold\n", run.output)
        assert.equal(6, select(2, run.errors:gsub("No space left on device", "")), run.errors)
    end)
end)

describe("the limit on a file's size", function()
    it("is an error in every writer, which leaves the old file and no other", function()
        local work <close> = workspace()
        each_writer(work, function(name)
            work:write("out/" .. name, "old\n")
            shell(work, 1, 'ulimit -f 16; "$COSTATE" w.lua out/' .. name, "File too large")
            assert.equal(name .. "\nold\n", shell(work, 0, "ls -A out; cat out/*; rm -r out").output)
        end)
    end)

    it("is an error when the cases of a sweep append to one file", function()
        local work <close> = workspace { ["s.lua"] = [[
            study.sweep({ n = { 1, 2 } }, function()
                local file <close> = io.open("log", "a")
                file:write(("x"):rep(600))
                return {}
            end)]] }
        work:write("s.lua", 'io.open("log", "w"):write(("x"):rep(31800)):close()\n' .. work:read("s.lua"))
        shell(work, 1, 'ulimit -f 32; "$COSTATE" run s.lua', "log: File too large")
        assert.equal(31800 + 600, #work:read("s.results/failed/files/log"))
    end)
end)

describe("a device or pipe", function()
    it("that is full or closed is an error in every writer", function()
        local work <close> = workspace()
        each_writer(work, function(name)
            shell(work, 1, ('ln -sf /dev/full %s; "$COSTATE" w.lua %s'):format(name, name), "No space left on device")
        end)
        work:write("w.lua", WRITERS[1][2])
        for format in ("csv npy mat"):gmatch("%S+") do
            shell(work, 1, '"$COSTATE" w.lua /dev/stdout ' .. format .. " | head -c 1", "/dev/stdout: Broken pipe")
        end
    end)
end)
