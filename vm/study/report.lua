-- A study as one page of HTML that needs no other file, and runs no script.
local base64 = require("vm.native.crypto").base64
local disk = require "vm.study.disk"
local json = require "vm.study.json"
local markdown = require "vm.native.markdown"
local tables = require "vm.study.tables"
local text = require "costate.text"
local value = require "costate.study.value"

local MOST_TEXT_BYTES, MOST_FIGURES, MOST_ITEMS, DIGITS = 200000, 100, 40, 10

local PAGE = [[
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>%s</title>
<style>
:root { color-scheme: light dark; --line: #8884; --shade: #8881; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin-top: 2.2rem; border-bottom: 1px solid var(--line); }
h3 { font-size: 1rem; margin-bottom: .3rem; }
pre, code { font: 13px/1.45 ui-monospace, monospace; }
pre { background: var(--shade); padding: .8rem; overflow-x: auto; border-radius: 4px; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums; }
th, td { padding: .2rem .7rem; text-align: left; vertical-align: top; border-bottom: 1px solid var(--line); }
.grid th, .grid td { text-align: right; white-space: nowrap; }
td table td, td table th { border: 0; padding: 0 .9rem 0 0; }
td table th { font-weight: normal; }
figure { margin: 1.2rem 0; }
img { max-width: 100%%; max-height: 36rem; background: white; }
figcaption, small { opacity: .7; font-size: 13px; }
.failed { border-left: 4px solid #d55e00; }
summary { cursor: pointer; }
</style>
%s
</html>
]]

local ENTITIES = { ["&"] = "&amp;", ["<"] = "&lt;", [">"] = "&gt;", ['"'] = "&quot;", ["'"] = "&#39;" }

---The only way in which users' text enters the page, but for notes.
---@param item any
---@return string
local function escape(item)
    if type(item) == "number" then return text.number(item, DIGITS) end
    return (json.unicode(tostring(item)):gsub("[&<>\"']", ENTITIES):gsub("[%z\1-\8\11\12\14-\31]", "?"))
end

---@param content string
---@param class? string
---@return string
local function preformatted(content, class)
    if #content > MOST_TEXT_BYTES then
        local half = MOST_TEXT_BYTES // 2
        content = ("%s\n… %d bytes left out …\n%s")
            :format(content:sub(1, half), #content - 2 * half, content:sub(-half))
    end
    return ("<pre%s>\n%s</pre>"):format(class and (' class="%s"'):format(class) or "", escape(content))
end

---@param preview vm.Preview
---@return string
local function grid(preview)
    local lines = {}
    for i = preview.header and 0 or 1, #preview.cells do
        local cells, tag = {}, i == 0 and "th" or "td"
        for j, cell in ipairs(preview.cells[i] or preview.header) do
            cells[j] = ("<%s>%s</%s>"):format(tag, escape(math.type(cell) and text.number(cell) or cell), tag)
        end
        table.insert(lines, "<tr>" .. table.concat(cells) .. "</tr>")
    end
    return ('<div class="scroll"><table class="grid">%s</table></div>'):format(table.concat(lines, "\n"))
end

local show

---@param names any[]
---@param data table
---@return string
local function named_values(names, data)
    local lines = {}
    for i, position in ipairs(text.elide(#names, 5 * MOST_ITEMS)) do
        local name = position and names[position]
        lines[i] = ("<tr><th>%s</th><td>%s</td></tr>"):format(escape(name or "…"), name and show(data[name]) or "")
    end
    return "<table>" .. table.concat(lines, "\n") .. "</table>"
end

---@param plain any
---@param leading_columns? string[]
---@return string
function show(plain, leading_columns)
    if type(plain) ~= "table" then return escape(plain) end
    if tables.is_matrix(plain) then return grid(tables.preview(nil, plain)) end
    if tables.is_rows(plain) then return grid(tables.preview(value.tabulate(plain, leading_columns))) end
    if not value.is_list(plain) then return named_values(value.sorted_keys(plain), plain) end
    local items = {}
    for i, position in ipairs(text.elide(#plain, MOST_ITEMS)) do
        items[i] = position and show(plain[position]) or "…"
    end
    return #items > 0 and table.concat(items, type(plain[1]) == "table" and "<br>" or ", ") or "<small>none</small>"
end

---Single values share one table, and each larger record has a heading.
---@param outcome vm.Outcome
---@return string[]
local function records(outcome)
    local names, values, parts = {}, {}, {}
    for _, name in ipairs(outcome.record_names) do
        local plain = outcome.records[name].value
        if type(plain) ~= "table" then
            names[#names + 1], values[name] = name, plain
        elseif #parts < MOST_FIGURES then
            table.insert(parts, ('<h3>%s</h3><div class="scroll">%s</div>')
                :format(escape(name), show(plain, outcome.leading_columns[name])))
        end
    end
    if #names > 0 then table.insert(parts, 1, named_values(names, values)) end
    return parts
end

local IMAGE_TYPES = { png = "image/png", svg = "image/svg+xml" }

---An SVG goes in as an image too, in which no script runs.
---@param folder string
---@param outcome vm.Outcome
---@return string[] figures
---@return string[] others the names of the other files
local function figures(folder, outcome)
    local shown, others = {}, {}
    for _, name in ipairs(disk.files(folder .. "/files")) do
        local preview = outcome.previews["files/" .. name]
        local kind = IMAGE_TYPES[preview and "svg" or name:lower():match("%.(%w+)$")]
        if kind and #shown < MOST_FIGURES then
            table.insert(shown, ('<figure><img alt="%s" src="data:%s;base64,%s"><figcaption>%s</figcaption></figure>')
                :format(escape(name), kind, base64(preview or disk.read(folder .. "/files/" .. name)), escape(name)))
        else
            table.insert(others, name)
        end
    end
    return shown, others
end

---The rows of a CSV file that the script saved.
---@param content string
---@return vm.Preview?
local function csv_preview(content)
    local lines = {}
    for line in content:gmatch("[^\r\n]+") do lines[#lines + 1] = line end
    local cells = setmetatable({}, {
        __len = function() return #lines end,
        __index = function(_, i)
            local row, line = {}, lines[i]:gsub('%b""', function(quoted) return (quoted:gsub(",", "\0")) end)
            for cell in (line .. ","):gmatch("(.-),") do
                row[#row + 1] = tonumber(cell) or (cell:match('^"(.*)"$') or cell):gsub('""', '"'):gsub("%z", ",")
            end
            return setmetatable(row, { __index = function() return "" end })
        end,
    })
    return #lines > 0 and tables.preview(nil, cells) or nil
end

---@param manifest vm.Manifest
---@param outcome vm.Outcome
---@return string[]
local function sources(manifest, outcome)
    local parts = {}
    for _, name in ipairs(value.sorted_keys(manifest.inputs)) do
        local is_script = name == manifest.script
        if is_script or (name:find("%.lua$") and not name:find("^included/")) then
            table.insert(parts, is_script and 1 or #parts + 1, ("<details%s><summary>%s</summary>%s</details>")
                :format(is_script and " open" or "", escape(name), preformatted(disk.read(outcome.inputs[name].place))))
        end
    end
    return parts
end

---@param folder string the results so far
---@param manifest vm.Manifest
---@param outcome vm.Outcome
---@return string
return function(folder, manifest, outcome)
    local body = {}
    local function section(title, parts)
        if #parts > 0 then table.insert(body, ("<h2>%s</h2>\n%s"):format(title, table.concat(parts, "\n"))) end
    end

    local title = (outcome.notes[1] or ""):match("^%s*# +([^\n]+)")
    if not title then table.insert(body, ("<h1>%s</h1>"):format(escape(manifest.script))) end
    for _, note in ipairs(outcome.notes) do table.insert(body, markdown.to_html(note)) end
    local problems = table.concat(outcome.failures, "\n") .. (outcome.error and "\n" .. outcome.error or "")
    section("This run failed", { problems ~= "" and preformatted(problems, "failed") or nil })
    section("Parameters", { next(manifest.parameters) and show(manifest.parameters) })

    section("Records", records(outcome))
    local images, others = figures(folder, outcome)
    section("Figures", images)

    local parts = {}
    local function add_table(name, file, preview)
        table.insert(parts, ("<h3>%s</h3><small>%d rows, in %s</small>%s")
            :format(escape(name), preview.rows, escape(file), grid(preview)))
    end
    for _, sweep in ipairs(outcome.sweeps) do add_table(sweep.name, sweep.file, sweep.preview) end
    for _, name in ipairs(others) do
        local preview = #parts < MOST_FIGURES and name:lower():find("%.csv$")
            and csv_preview(disk.read(folder .. "/files/" .. name))
        if preview then add_table(name, "files/" .. name, preview) end
    end
    section("Tables", parts)
    section("Printed output", { outcome.printed ~= "" and preformatted(outcome.printed) or nil })
    section("Source", sources(manifest, outcome))
    section("Provenance", { named_values({ "versions", "machine", "seed", "SHA-256 of inputs", "other files" }, {
        versions = manifest.versions, machine = manifest.machine, seed = manifest.seed,
        ["SHA-256 of inputs"] = manifest.inputs, ["other files"] = others,
    }) })
    return PAGE:format(escape(title or manifest.script), table.concat(body, "\n"))
end
