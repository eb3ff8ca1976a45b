-- Critical points as rows of a CSV file.
local tables = {}

---@param path string
---@param d integer
---@param groups {points: costate.Point[]}[]
---@param extra? {numbered?: boolean, parameter?: string, indexed?: boolean} a branch number; the name of what varies
---@return string path
function tables.save(path, d, groups, extra)
    extra = extra or {}
    local columns = { "lambda", "cost", "norm", "residual", "constant" }
    if extra.indexed ~= false then table.move({ "index", "nullity" }, 1, 2, #columns + 1, columns) end
    if extra.parameter then table.insert(columns, "kind") end
    if extra.parameter and extra.parameter ~= "lambda" then table.insert(columns, 1, "parameter") end

    local header = table.move(columns, 1, #columns, extra.numbered and 2 or 1, { "branch" })
    if columns[1] == "parameter" then header[extra.numbered and 2 or 1] = extra.parameter end
    local first_entry = #header + 1
    for i = 1, d do
        for j = 1, d do table.insert(header, ("C_%d_%d"):format(i, j)) end
    end

    local rows = {}
    for number, group in ipairs(groups) do
        for _, p in ipairs(group.points) do
            local row = table.move(p.C.T:tolist(), 1, d * d, first_entry, { number })
            for position, name in ipairs(columns) do row[first_entry - #columns - 1 + position] = p[name] end
            table.insert(rows, row)
        end
    end
    require("costate.csv").save("save", path, header, rows)
    return path
end

return tables
