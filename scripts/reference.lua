-- Writes the pages of `help` as Markdown, one file for each module. scripts/reference runs it.
--   costate scripts/reference.lua FOLDER
local page = require "costate.help.page"
local system = require "costate.native.system"
local topics = require "costate.help.topics"

local NOTICE = "<!-- scripts/reference writes this page from the comments in stdlib/lua. -->"

---A module's functions, then each of its types with its methods. Options stand with their functions.
---@param module costate.Topic
---@return costate.Topic[]
local function contents(module)
    local types = topics.where(function(topic)
        return topic.module == module.name and topic.kind == "type" and not topic.name:find("Options$")
    end)
    table.sort(types, function(a, b) return a.name < b.name end)
    local list = { table.unpack(module.members) }
    for _, topic in ipairs(types) do
        table.insert(list, topic)
        table.move(topic.members, 1, #topic.members, #list + 1, list)
    end
    return list
end

-- An anchor is its heading in lower case without punctuation, and a repeated one is numbered.
local addresses = {}
for _, module in ipairs(topics.modules) do
    local uses = {}
    addresses[module.name] = module.name .. ".md"
    for _, topic in ipairs(contents(module)) do
        local anchor = topic.name:lower():gsub("[.:]", "")
        addresses[topic.name] = ("%s.md#%s%s"):format(module.name, anchor, uses[anchor] and "-" .. uses[anchor] or "")
        uses[anchor] = (uses[anchor] or 0) + 1
    end
end

---@param name string
---@return string?
local function link(name)
    return addresses[name] and ("[%s](%s)"):format(name, addresses[name])
end

---Comments are plain text with `code`; nothing else in them is markup.
---@param text string
---@return string
local function escape(text)
    return (text:gsub("([^`]*)(`?[^`]*`?)", function(prose, code) return prose:gsub("[\\*_<[]", "\\%0") .. code end))
end

---@param header string[]
---@param rows string[][]
---@return string
local function tabulate(header, rows)
    local lines = { header, {}, table.unpack(rows) }
    local text = {}
    for position, cells in ipairs(lines) do
        for column in ipairs(header) do
            local cell = cells[column] and " " .. cells[column]:gsub("|", "\\|") .. " " or "---"
            text[position] = (text[position] or "|") .. cell .. "|"
        end
    end
    return table.concat(text, "\n")
end

---@param section costate.HelpSection
---@return string
local function write_section(section)
    local rows = {}
    for position, topic in ipairs(section.topics or {}) do
        rows[position] = { link(topic.name), escape(page.summary(topic)) }
    end
    for position, item in ipairs(section.items or {}) do
        local name = item.name == "" and "" or "`" .. item.name .. "`"
        rows[position] = { name, escape(item.type):gsub("%f[%w]%u%w+", link), escape(item.text) }
    end
    return tabulate(section.topics and { section.title, "" } or { section.title, "Type", "" }, rows)
end

---@param parts string[]
---@param title string
---@param shown costate.HelpPage
local function add_page(parts, title, shown)
    table.insert(parts, title)
    if shown.heading:find("[(=]") then table.insert(parts, "`" .. shown.heading .. "`") end
    if shown.description ~= "" then table.insert(parts, escape(shown.description)) end
    for _, section in ipairs(shown.sections) do
        if not section.borrowed then table.insert(parts, write_section(section)) end
    end
    for _, example in ipairs(shown.examples) do table.insert(parts, "```lua\n" .. example .. "\n```") end
    local links = {}
    for _, name in ipairs(shown.related) do
        if not name:find("^Matrix") then links[#links + 1] = link(name) end
    end
    if #links > 0 then table.insert(parts, "See also " .. table.concat(links, ", ") .. ".") end
end

---@param name string
---@param parts string[]
local function save(name, parts)
    local path = assert(arg[1], "usage: costate scripts/reference.lua FOLDER") .. "/" .. name
    assert(system.replace_file(path, NOTICE .. "\n" .. table.concat(parts, "\n\n") .. "\n"))
end

local index = {}
add_page(index, "# Reference", page.overview())
save("README.md", index)

for _, module in ipairs(topics.modules) do
    local parts = {}
    add_page(parts, ("# The %s module"):format(module.name), page.of(module))
    for _, topic in ipairs(contents(module)) do
        add_page(parts, (topic.name:find(":") and "### " or "## ") .. topic.name, page.of(topic))
    end
    save(module.name .. ".md", parts)
end
