-- Numbers and tables as aligned text.
local text = {}

---@param value number
---@param digits? integer significant digits, 6 by default
---@return string
function text.number(value, digits)
    if value ~= value then return "NaN" end
    if math.abs(value) == math.huge then return value > 0 and "Inf" or "-Inf" end
    if math.type(value) == "integer" then return tostring(value) end
    return ("%." .. (digits or 6) .. "g"):format(value + 0)
end

---Text that may come from a stranger's file, without the characters that command a terminal.
---@param foreign string
---@param with_layout? boolean keeps tabs and line ends
---@return string
function text.printable(foreign, with_layout)
    return (foreign:gsub(with_layout and "[\0-\8\11-\31\127]" or "[\0-\31\127]", "?"):gsub("\194[\128-\159]", "?"))
end

---The columns that a string takes on a terminal.
---@param line string
---@return integer
function text.width(line)
    return utf8.len(line) or #line
end

---Lines of right-aligned columns. Numbers are formatted, and anything else goes through tostring.
---@param rows any[][]
---@return string
function text.align(rows)
    local cells, widths = {}, {}
    for i, row in ipairs(rows) do
        cells[i] = {}
        for j, value in ipairs(row) do
            cells[i][j] = type(value) == "number" and text.number(value) or tostring(value)
            widths[j] = math.max(widths[j] or 0, text.width(cells[i][j]))
        end
    end
    local lines = {}
    for i, row in ipairs(cells) do
        for j, cell in ipairs(row) do
            row[j] = (" "):rep(2 + widths[j] - text.width(cell)) .. cell
        end
        lines[i] = table.concat(row):gsub(" +$", "")
    end
    return table.concat(lines, "\n")
end

---The positions 1 … count, or if there are more than `most`, the first and last few with `false` between.
---@param count integer
---@param most integer
---@return (integer|false)[]
function text.elide(count, most)
    local positions = {}
    local head = count <= most and count or (most + 1) // 2
    for i = 1, head do positions[i] = i end
    if count > most then
        table.insert(positions, false)
        for i = count - most // 2 + 1, count do table.insert(positions, i) end
    end
    return positions
end

return text
