-- Splits Lua source into tokens. It accepts anything, since it also reads half-typed and mistaken lines.
local lexer = {}

---@class vm.Token
---@field kind "name"|"keyword"|"number"|"string"|"comment"|"symbol"
---@field text string
---@field from integer
---@field to integer
---@field line integer
---@field inside? vm.Token the bracket or block that holds it
---@field opener? vm.Token what it closes
---@field position integer in the list of tokens
---@field unfinished? boolean of a string or comment that the source ends in

---@param words string
---@return table<string, boolean>
function lexer.set(words)
    local set = {}
    for word in words:gmatch("%S+") do set[word] = true end
    return set
end

lexer.KEYWORDS = lexer.set [[and break do else elseif end false for function goto if in local nil not or repeat
    return then true until while]]
local OPENERS, CLOSERS = lexer.set "function do if repeat ( [ {", lexer.set "end until ) ] }"
local PAIRS = lexer.set ".. == ~= <= >= // :: << >>"

---@param source string
---@param from integer
---@return integer to
---@return boolean unfinished
local function quoted_end(source, from)
    local quote, at = source:sub(from, from), from + 1
    while true do
        local stop, _, found = source:find("([\\\n" .. quote .. "])", at)
        if not stop then return #source, true end
        if found ~= "\\" then return found == quote and stop or stop - 1, false end
        at = source:match("^z%s*()", stop + 1) or stop + 2
    end
end

---@param source string
---@param from integer
---@return string kind
---@return integer to
---@return boolean? unfinished
local function scan(source, from)
    local stop = source:match("^[%a_][%w_]*()", from)
    if stop then return lexer.KEYWORDS[source:sub(from, stop - 1)] and "keyword" or "name", stop - 1 end
    stop = source:match("^[%d.]*%d%.?[eE][+-]%d+()", from) or source:match("^%.?%d[%w.]*()", from)
    if stop then return "number", stop - 1 end
    local is_comment = source:find("^%-%-", from)
    local level = source:match("^%[(=*)%[", is_comment and from + 2 or from)
    if level then
        local _, to = source:find("]" .. level .. "]", from, true)
        return is_comment and "comment" or "string", to or #source, not to
    end
    if is_comment then
        stop = source:match("^[^\n]*()", from)
        return "comment", stop - 1, stop > #source
    end
    if source:find("^['\"]", from) then return "string", quoted_end(source, from) end
    if source:find("^%.%.%.", from) then return "symbol", from + 2 end
    return "symbol", PAIRS[source:sub(from, from + 1)] and from + 1 or from
end

---@param source string
---@return vm.Token[] tokens without comments
---@return vm.Token? open the innermost bracket or block that is still open at the end
---@return vm.Token? unfinished the string or comment that the source ends in
function lexer.tokens(source)
    local tokens, line, at, open, last = {}, 1, 1, nil, nil
    while true do
        local from = source:find("%S", at)
        if not from then return tokens, open, last and last.unfinished and last or nil end
        line = line + select(2, source:sub(last and last.from or 1, from):gsub("\n", ""))
        local kind, to, unfinished = scan(source, from)
        last = { kind = kind, text = source:sub(from, to), from = from, to = to, line = line, unfinished = unfinished }
        if open and CLOSERS[last.text] then last.opener, open = open, open.inside end
        last.inside, last.position = open, #tokens + 1
        if OPENERS[last.text] then open = last end
        if kind ~= "comment" then tokens[#tokens + 1] = last end
        at = to + 1
    end
end

---The text of the token at a position, or "" if there is none.
---@param tokens vm.Token[]
---@param position integer
---@return string
function lexer.text(tokens, position)
    return tokens[position] and tokens[position].text or ""
end

---Whether a name stands for a variable, and not for a field or method.
---@param tokens vm.Token[]
---@param position integer
---@return boolean
function lexer.is_variable(tokens, position)
    return tokens[position].kind == "name" and not lexer.text(tokens, position - 1):find("^[.:]$")
end

return lexer
