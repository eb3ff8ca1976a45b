-- A folder of files in which the specs run costate.
local assert = require "luassert"
local lfs = require "lfs"
local support = require "tests.support"

local Workspace = {}
Workspace.__index = Workspace

function Workspace:__close() getmetatable(self.folder).__close() end

function Workspace:write(name, text)
    local path = self.folder.path
    for part in name:gmatch("([^/]+)/") do
        path = path .. "/" .. part
        lfs.mkdir(path)
    end
    return support.write(self.folder(name), text)
end

function Workspace:read(name) return support.read(self.folder(name)) end

function Workspace:json(name) return support.read_json(self.folder(name)) end

function Workspace:has(name) return lfs.symlinkattributes(self.folder(name)) ~= nil end

-- The list holds the arguments; `env` and `cwd` are optional.
function Workspace:costate(words)
    local run = support.costate(words, { cwd = self.folder(words.cwd or "."), env = words.env })
    run.text = run.output .. run.errors
    return run
end

-- Runs costate, and checks its exit code and that it says every phrase.
function Workspace:expect(code, words, ...)
    local run = self:costate(words)
    assert(run.code == code, ("exit code %s, not %d:\n%s"):format(run.code, code, run.text), 2)
    for _, phrase in ipairs { ... } do
        assert(run.text:find(phrase, 1, true), ("%q is not in:\n%s"):format(phrase, run.text), 2)
    end
    return run
end

function Workspace:python(code)
    local run = support.run({ "/usr/bin/python3", "-c", code }, { cwd = self.folder.path })
    assert(run.code == 0, run.errors, 2)
    return run.output
end

-- Copies a study through Python's zipfile. The code may change `files`, and call `rehash()` to hide that.
function Workspace:alter(from, to, code)
    self:python(([[
import hashlib, json, zipfile
with zipfile.ZipFile(%q) as z: files = {name: z.read(name) for name in z.namelist()}
def replace(name, old, new):
    assert old in files[name], files[name]
    files[name] = files[name].replace(old, new)
def rehash():
    manifest = json.loads(files["manifest.json"])
    for part, prefix in ("inputs", "source/"), ("outputs", ""):
        manifest[part] = {name: hashlib.sha256(files[prefix + name]).hexdigest() for name in manifest[part]}
    files["manifest.json"] = json.dumps(manifest)
%s
with zipfile.ZipFile(%q, "w", zipfile.ZIP_DEFLATED) as z:
    for name, content in files.items(): z.writestr(name, content)
]]):format(from, code, to))
end

-- `local work <close> = workspace { ["a.lua"] = "…" }`
return function(files)
    local self = setmetatable({ folder = support.folder() }, Workspace)
    for name, text in pairs(files or {}) do self:write(name, text) end
    return self
end
