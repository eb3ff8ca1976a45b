-- Cuts an input into its top-level statements, so that a paste keeps the work that was done before an error.
local lexer = require "vm.source.lexer"

local statements = {}

---@class vm.Statement
---@field code string from its first token to its last, without a closing semicolon
---@field line integer where it starts in the input
---@field comments string what stands between it and the statement before
---@field is_expression boolean
---@field is_alone boolean whether it is an expression that is no call, and so does nothing unless it is shown
---@field is_quiet boolean whether a semicolon follows it

local STARTERS = lexer.set "local function if for while repeat do return"

---@param code string
---@return boolean is_statement
---@return boolean is_expression
local function forms(code)
    return load(code) ~= nil, load("return " .. code) ~= nil
end

---Whether a token can begin a new statement, given that all before it is a whole one.
---@param token vm.Token
---@param previous vm.Token
---@param callable boolean whether the text before it could be called
---@return boolean
local function may_begin(token, previous, callable)
    if token.text == "local" or token.text == "return" then return true end
    if token.line == previous.line then return false end
    return STARTERS[token.text] or token.kind == "name" or token.kind == "number" or token.text == "#"
        or not callable and (token.kind == "string" or token.text == "{" or token.text == "(")
end

---@param input string
---@return vm.Statement[] statements the last of which may be faulty
function statements.split(input)
    local tokens, list = lexer.tokens(input), {}
    local first, done, has_label = 1, 0, false
    for _, token in ipairs(tokens) do has_label = has_label or token.text == "::" and not token.inside end

    for position, token in ipairs(tokens) do
        local following = tokens[position + 1]
        local is_quiet = following and following.text == ";" and not following.inside or false
        local callable = token.kind == "name" or token.kind == "string" or token.text:find("^[)%]}]$") ~= nil
        if position == first and token.text == ";" then
            first, done = first + 1, token.to
        elseif not following or not has_label and not following.inside and not following.opener
            and token.text ~= "return" and (is_quiet or may_begin(following, token, callable)) then
            local from = tokens[first].from
            local code = input:sub(from, token.to):gsub("^return%f[^%w_]", "")
            local is_statement, is_expression = forms(code)
            if is_statement or is_expression or not following then
                table.insert(list, {
                    code = is_expression and code or input:sub(from, token.to), line = tokens[first].line,
                    comments = input:sub(done + 1, from - 1), is_quiet = is_quiet,
                    is_expression = is_expression, is_alone = not is_statement,
                })
                first, done = position + 1, token.to
            end
        end
    end
    return list
end

---Why an input is not Lua, if it is not.
---@param input string
---@param name string of the chunk
---@return string? problem
---@return boolean? unfinished whether more lines could mend it
function statements.problem(input, name)
    local _, _, open_text = lexer.tokens(input)
    if open_text and open_text.text:find("^%-*%[=*%[") and open_text.kind == "comment" then
        return select(2, load(("\n"):rep(open_text.line - 1) .. open_text.text, name)), true
    end
    local last = table.remove(statements.split(input))
    if not last or last.is_expression then return nil end
    local code = ("\n"):rep(last.line - 1) .. last.code
    local _, problem = load(code, name)
    if not problem then return nil end
    local as_expression = select(2, load("return " .. code, name)) --[[@as string]]
    local is_cut_off = problem:find("<eof>$") or as_expression:find("near <eof>$")
    local in_quotes = open_text and open_text.text:find("^['\"]") and not input:find("\\z?%s*$")
    local lacks_brackets = problem:find("function arguments expected near <eof>$")
    -- When the complaint is only that this is no statement, the one about the expression says more.
    local is_no_statement = problem:find("syntax error near") or last.code:find("^[%d\"'{#-]")
    if is_no_statement and not as_expression:find("<eof> expected") then problem = as_expression end
    return problem, is_cut_off ~= nil and not in_quotes and not lacks_brackets
end

return statements
