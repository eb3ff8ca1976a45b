-- Lays a page of help out as plain text of a given width.
local page = require "costate.help.page"
local text = require "costate.text"

local NARROWEST_TEXT, WIDEST_TYPE = 30, 24

---Appends wrapped lines. A word too long for a line breaks after a `|`, or else anywhere.
---@param lines string[]
---@param width integer
---@param line string what starts the first line
---@param indent integer of the later lines
---@param words string
local function wrap(lines, width, line, indent, words)
    local gap, empty = "", true
    local function put(piece)
        if not empty and text.width(line .. gap .. piece) > width then
            table.insert(lines, line)
            line, gap = (" "):rep(indent), ""
        end
        line, gap, empty = line .. gap .. piece, "", false
    end
    local room = width - math.max(indent, text.width(line))
    for word in words:gmatch("[^ ]+") do
        for part in word:gmatch(text.width(word) > room and "[^|]*|?" or ".+") do
            for piece in part:gmatch(text.width(part) > room and utf8.charpattern or ".+") do put(piece) end
        end
        gap = " "
    end
    table.insert(lines, (line:gsub(" +$", "")))
end

---@param cell string
---@param width integer
---@return string
local function pad(cell, width)
    return cell .. (" "):rep(width - text.width(cell))
end

---Columns of name, type and text; where they do not fit, the text goes under the other two.
---@param lines string[]
---@param width integer
---@param items costate.HelpItem[]
local function add_items(lines, width, items)
    local names, types = 0, 0
    for _, item in ipairs(items) do
        if item.name ~= "" then names = math.max(names, text.width(item.name) + 2) end
        if item.type ~= "" and text.width(item.type) <= WIDEST_TYPE then
            types = math.max(types, text.width(item.type) + 2)
        end
    end
    local column = 2 + names + types
    local roomy = width - column >= NARROWEST_TEXT
    for _, item in ipairs(items) do
        if roomy and (item.type == "" or text.width(item.type) < types) then
            wrap(lines, width, "  " .. pad(item.name, names) .. pad(item.type, types), column, item.text)
        elseif roomy then
            wrap(lines, width, "  " .. pad(item.name, names), names + 4, item.type)
            if item.text ~= "" then wrap(lines, width, (" "):rep(column), column, item.text) end
        else
            wrap(lines, width, "  ", 4, item.name .. (item.type ~= "" and item.name ~= "" and ": " or "") .. item.type)
            if item.text ~= "" then wrap(lines, width, "      ", 6, item.text) end
        end
    end
end

---The pieces of a statement between its commas; a piece that is wider than the room comes word by word.
---@param statement string
---@param room integer
---@return string[]
local function phrases(statement, room)
    local list = {}
    for phrase in statement:gsub(", +", ",\n"):gmatch("[^\n]+") do
        for piece in phrase:gmatch(text.width(phrase) > room and "[^ ]+" or ".+") do table.insert(list, piece) end
    end
    return list
end

---Code breaks only at a space outside strings and comments, so that it still runs when it is pasted.
---@param lines string[]
---@param width integer
---@param code string
local function add_code(lines, width, code)
    local hidden = code:gsub('"[^"\n]*"', function(quoted) return (quoted:gsub(" ", "\0")) end)
    for whole in (hidden .. "\n"):gmatch("(.-)\n") do
        local indent, statement, comment = whole:match("^( *)(.-) *(%-%-.*)$")
        if not indent then indent, statement = whole:match("^( *)(.*)") end
        local first = #lines + 1
        if text.width(whole) + 2 <= width then
            table.insert(lines, "  " .. whole)
        else
            if comment then
                wrap(lines, width - #indent - 5, "", 0, comment:match("^%-%-%s*(.*)"))
                for position = first, #lines do lines[position] = "  " .. indent .. "-- " .. lines[position] end
            end
            local line
            for _, word in ipairs(phrases(statement, width - #indent - 6)) do
                if line and text.width(line .. " " .. word) > width then
                    table.insert(lines, line)
                    line = "      " .. indent .. word
                else
                    line = (line and line .. " " or "  " .. indent) .. word
                end
            end
            lines[#lines + 1] = line
        end
        for position = first, #lines do lines[position] = lines[position]:gsub("\0", " ") end
    end
end

---@param shown costate.HelpPage
---@param width integer
---@return string
return function(shown, width)
    local lines = {}
    local function begin(title)
        table.insert(lines, "")
        if title then wrap(lines, width, "", 0, title) end
    end
    wrap(lines, width, "", 4, shown.heading)
    if shown.description ~= "" then
        begin()
        wrap(lines, width, "", 0, shown.description)
    end
    for _, section in ipairs(shown.sections) do
        begin(section.title)
        local items = section.items or {}
        for position, topic in ipairs(section.topics or {}) do
            items[position] = { name = topic.name, type = "", text = page.summary(topic) }
        end
        add_items(lines, width, items)
        if section.names then wrap(lines, width, "  ", 2, table.concat(section.names, ", ")) end
    end
    for _, example in ipairs(shown.examples) do
        begin("Example")
        add_code(lines, width, example)
    end
    if #shown.related > 0 then
        begin()
        wrap(lines, width, "", 2, "See also: " .. table.concat(shown.related, ", "))
    end
    return table.concat(lines, "\n")
end
