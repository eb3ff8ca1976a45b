-- What Tab offers: variables, fields, methods, option keys, file names and commands.
local commands = require "vm.repl.commands"
local folders = require "vm.native.folders"
local lexer = require "vm.source.lexer"
local values = require "vm.source.values"

local HOOKS = lexer.set "describe figure"

---@param word string
---@param suffix string
---@param ... table whose keys are the names
---@return string[]
local function starting_with(word, suffix, ...)
    local found, seen = {}, {}
    for _, names in ipairs { ... } do
        for name in next, names do
            local is_name = type(name) == "string" and name:find(word == "" and "^%a[%w_]*$" or "^[%a_][%w_]*$")
            if is_name and name:sub(1, #word) == word and not seen[name] then
                seen[name] = true
                table.insert(found, name .. suffix)
            end
        end
    end
    return found
end

---@param path string as far as it is typed
---@param closing string what follows a whole file name
---@return string word
---@return string[] candidates
local function file_names(path, closing)
    local folder, word = path:match("^(.-)([^/]*)$")
    local found = {}
    for _, name in ipairs(folders.list(folder == "" and "." or folder) or {}) do
        local is_hidden = word == "" and name:find("^%.")
        if name:sub(1, #word) == word and not is_hidden and utf8.len(name) and not name:find("%c") then
            local is_folder = folders.kind(folder .. name .. "/.") == "folder"
            local spelt = closing == "" and name or name:gsub("[\\" .. closing .. "]", "\\%0")
            table.insert(found, spelt .. (is_folder and "/" or closing))
        end
    end
    return word, found
end

---The option keys of the call that a brace belongs to.
---@param tokens vm.Token[]
---@param brace vm.Token
---@param variables table<string, any>
---@return table<string, boolean>
local function option_keys(tokens, brace, variables)
    local bracket = brace
    while bracket.text == "{" and bracket.inside and lexer.text(tokens, bracket.position - 1):find("^[({,]$") do
        bracket = bracket.inside --[[@as vm.Token]]
    end
    local at = bracket.position - 1
    local name, topics = lexer.text(tokens, at), { (select(2, values.ending_at(tokens, at, variables))) }
    if lexer.text(tokens, at - 1) == ":" then
        local metatable = debug.getmetatable((values.ending_at(tokens, at - 2, variables))) or {}
        local kind = tostring(rawget(metatable, "__name")):match("%a*$"):gsub("^%l", string.upper)
        topics = { kind .. ":" .. name, name }
    end
    for _, topic in ipairs(topics) do
        local names = require("costate.help").option_names(topic)
        if names then return lexer.set(table.concat(names, " ")) end
    end
    return {}
end

---@param owner any
---@param separator string
---@param word string
---@return string[]
local function member_names(owner, separator, word)
    local fields, methods = values.members(owner)
    local is_result = rawget(debug.getmetatable(owner) or {}, "methods")
    if is_result then
        for hook in pairs(HOOKS) do methods[hook] = nil end
    end
    if separator == "." then return starting_with(word, "", fields, is_result and {} or methods) end
    for name, field in pairs(fields) do methods[name] = field end
    for name, method in pairs(methods) do
        if type(method) ~= "function" then methods[name] = nil end
    end
    return starting_with(word, "", methods)
end

---@param before string the input up to the cursor
---@param variables table<string, any>
---@return string word the end of the input, which a candidate replaces
---@return string[] candidates
return function(before, variables)
    local command = before:match("^%s*:(%a*)$")
    if command then return command, starting_with(command, " ", commands.BY_NAME) end
    local path = before:match("^%s*:save!?%s+(.*)")
    if path then return file_names(path, "") end
    before = before:gsub("^%s*:%a+", "")

    local word = before:match("[%w_]*$")
    local tokens, open, unfinished = lexer.tokens(before:sub(1, #before - #word))
    if unfinished then
        local quote, typed = (unfinished.text .. word):match("^(['\"])(.*)")
        if quote then return file_names(typed, quote) end
        return word, {}
    end
    local previous = lexer.text(tokens, #tokens)
    if previous == "." or previous == ":" then
        local owner = values.ending_at(tokens, #tokens - 1, variables)
        local names = member_names(owner, previous, word)
        if #names > 0 or previous == ":" or before:sub(-#word - 1, -#word - 1) ~= "." then return word, names end
        -- A method after a dot gets its colon.
        for position, name in ipairs(member_names(owner, ":", word)) do names[position] = ":" .. name end
        return "." .. word, names
    end
    if open and open.text == "{" and previous:find("^[{,;]$") then
        local keys = starting_with(word, " = ", option_keys(tokens, open, variables))
        if #keys > 0 then return word, keys end
    end
    return word, starting_with(word, "", variables, word ~= "" and lexer.KEYWORDS or {})
end
