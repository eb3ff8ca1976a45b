local lfs = require "lfs"
local support = require "tests.support"
local workspace = require "tests.study.workspace"

-- Every x86-64 CPU can run Nehalem's kernels; OpenBLAS ignores the name elsewhere.
local OTHER_MACHINE = { "OPENBLAS_CORETYPE=Nehalem", "COSTATE_KERNELS=portable" }

describe("every example packs, and verifies without its sources on other kernels:", function()
    for name in lfs.dir(support.root .. "/examples") do
        if name:find("%.lua$") then
            it(name, function()
                local work <close> = workspace { ["reader/.keep"] = "" }
                support.run { "cp", "-r", support.root .. "/examples", work.folder "author" }
                work:expect(0, { "pack", name, "-o", "../reader/it.study", cwd = "author" })
                support.run { "rm", "-r", work.folder "author" }
                work:expect(0, { "verify", "it.study", cwd = "reader", env = OTHER_MACHINE }, "is reproduced")
            end)
        end
    end
end)
