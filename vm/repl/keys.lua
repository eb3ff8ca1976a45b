-- Reads one input at a terminal. A block of several lines is edited, and remembered, as a whole.
local color = require "costate.color"
local complete = require "vm.repl.complete"
local editor = require "vm.native.editor"
local history = require "vm.repl.history"
local lexer = require "vm.source.lexer"
local system = require "costate.native.system"
local text = require "costate.text"

-- Keys that vm/editor.c and libedit bind.
local ACCEPT, RESTORE, OLDER, NEWER = "\24a", "\24r", "\16", "\14"
local INDENT, MOST_LISTED = "    ", 200
local CLOSES_BLOCK = lexer.set "end else elseif until } )"

---The state of one input. Each key is a method, which gets the text before and after the cursor, and whether more
---input is waiting. It returns the new texts, and any keys for libedit.
---@class vm.Keys
---@field session vm.Repl
---@field browsing? boolean whether the arrows are walking through the history
---@field cancelled? boolean
---@field paused? {before: string, after: string, listing: string} an input that a list of completions interrupts
local Keys = {}
Keys.__index = Keys

---One level for each line on which a block or bracket is still open.
---@param open? vm.Token
---@return string
local function indentation(open)
    local levels, line = 0, nil
    while open do
        if open.line ~= line then levels, line = levels + 1, open.line end
        open = open.inside
    end
    return INDENT:rep(levels)
end

---Moves a last line that closes a block back to the left.
---@param before string
---@return string
local function outdent(before)
    local above, line = before:match("^(.*\n) *([^\n]*)$")
    if not above or not CLOSES_BLOCK[line:match("^%a+") or line:sub(1, 1)] then return before end
    local _, open, unfinished = lexer.tokens(above)
    return unfinished and before or above .. indentation(open):sub(#INDENT + 1) .. line
end

function Keys.break_line(_, before, after, waiting)
    local _, open, unfinished = lexer.tokens(before .. "\n")
    if waiting or unfinished then return before .. "\n", after end
    return outdent(before) .. "\n" .. indentation(open), after
end

function Keys:enter(before, after, waiting)
    self.browsing = false
    if self.session:is_unfinished(before .. after) then return self:break_line(before, after, waiting) end
    return waiting and before .. after or outdent(before .. after), "", ACCEPT
end

function Keys:cancel(before, after)
    self.cancelled = true
    return before .. after .. "^C", "", ACCEPT
end

function Keys.paste(_, before, after)
    return before .. editor.pasted():gsub("\r\n?", "\n"):gsub("[\0\27]", ""):gsub("^\u{feff}", ""), after
end

---@param names string[]
---@return string
local function in_columns(names)
    local widest, count = 0, math.min(#names, MOST_LISTED)
    for position = 1, count do widest = math.max(widest, text.width(names[position]) + 2) end
    local rows, lines = math.ceil(count / math.max((system.terminal_width(1) or 0) // widest, 1)), {}
    for position = 1, count do
        local row, name = (position - 1) % rows + 1, names[position]
        lines[row] = (lines[row] or "") .. name .. (" "):rep(position + rows > count and 0 or widest - text.width(name))
    end
    if #names > count then table.insert(lines, ("… and %d more"):format(#names - count)) end
    return table.concat(lines, "\n")
end

---@param names string[] sorted
---@return string
local function common_start(names)
    local first, last = names[1], names[#names]
    for at, code in utf8.codes(first) do
        local letter = utf8.char(code)
        if last:sub(at, at + #letter - 1) ~= letter then return first:sub(1, at - 1) end
    end
    return first
end

function Keys:tab(before, after, waiting)
    -- A tab with input behind it is part of a paste that the terminal did not mark.
    if waiting then return before .. "\t", after end
    if before:find("^%s*$") or before:find("\n%s*$") then return before .. INDENT, after end
    local word, names = complete(before, self.session.scope:variables())
    if #names == 0 then return end
    table.sort(names)
    local common = common_start(names)
    if #names == 1 or common ~= word then
        if common:find("['\"]$") and after:sub(1, 1) == common:sub(-1) then after = after:sub(2) end
        return before:sub(1, #before - #word) .. common, after
    end
    for position, name in ipairs(names) do names[position] = name:gsub("[ ='\"]+$", "") end
    self.paused = { before = before, after = after, listing = in_columns(names) }
    return before .. after, "", ACCEPT
end

function Keys:restore()
    local paused = self.paused
    self.paused = nil
    if paused then return paused.before, paused.after end
end

---@param line string
---@param columns integer
---@return string left
---@return string right
local function cut(line, columns)
    local at = utf8.offset(line, columns + 1) or #line + 1
    return line:sub(1, at - 1), line:sub(at)
end

function Keys:up(before, after)
    local above, line, start = ("\n" .. before):match("^(.*\n)([^\n]*)\n([^\n]*)$")
    self.browsing = not above or self.browsing and after == ""
    if self.browsing then return before, after, OLDER end
    local left, right = cut(line, text.width(start))
    return above:sub(2) .. left, right .. "\n" .. start .. after
end

function Keys:down(before, after)
    local rest, line, below = after:match("^([^\n]*\n)([^\n]*)(.*)")
    if not rest then return before, after, NEWER end
    self.browsing = false
    local left, right = cut(line, text.width(("\n" .. before):match(".*\n(.*)")))
    return before .. rest .. left, right .. below
end

function Keys.home(_, before, after)
    local above = before:match("^.*\n") or ""
    return above, before:sub(#above + 1) .. after
end

Keys["end"] = function(_, before, after)
    local rest, below = after:match("^([^\n]*)(.*)")
    return before .. rest, below
end

---@param session vm.Repl
---@param prompt string
---@return string? input
local function read(session, prompt)
    local keys = setmetatable({ session = session }, Keys)
    local function handle(key, ...) return keys[key](keys, ...) end
    local input = editor.read(prompt, handle)
    while input and keys.paused do
        print(keys.paused.listing)
        editor.press(RESTORE)
        input = editor.read(prompt, handle)
    end
    return keys.cancelled and "" or input and input:match("^(.*%S)") or input
end

---@param session vm.Repl
---@param prompt string
---@return fun(): string? read which gives nil at the end of input
return function(session, prompt)
    -- libedit drops an escape that ends the prompt, so the space stays outside.
    prompt = color.paint("green", prompt):gsub("\27%[%d+m", "\1%0\1") .. " "
    local warned, loaded, entries = false, pcall(history.load)
    for _, entry in ipairs(loaded and entries or {}) do editor.remember(entry) end
    return function()
        local input = read(session, prompt)
        if input and input:find("%S") then
            editor.remember(input)
            local saved, problem = pcall(history.append, input)
            if not saved and not warned then
                io.stderr:write("costate: warning: the history is not saved: ", problem, "\n")
                warned = true
            end
        end
        return input
    end
end
