-- Top-level locals that outlive their input. They are true Lua variables: each statement is compiled as a function
-- whose upvalues are joined to them, so closures share and shadow them just as in a script.
local check = require "costate.check"
local lexer = require "vm.source.lexer"

---@class vm.Scope
---@field locals table<string, {cell: function, constant: boolean}> a cell's one upvalue is the variable
---@field closing any[] the values of `<close>` variables, which last as long as the session
local Scope = {}
Scope.__index = Scope

---@return vm.Scope
function Scope.new()
    return setmetatable({ locals = {}, closing = {} }, Scope)
end

---@param tokens vm.Token[]
---@return {name: string, attribute: vm.Token?}[]
local function top_level_locals(tokens)
    local declared = {}
    for position, token in ipairs(tokens) do
        if token.text == "local" and not token.inside then
            local at = tokens[position + 1].text == "function" and position + 1 or position
            repeat
                local attribute = lexer.text(tokens, at + 2) == "<" and tokens[at + 3] or nil
                table.insert(declared, { name = tokens[at + 1].text, attribute = attribute })
                at = at + (attribute and 5 or 2)
            until lexer.text(tokens, at) ~= ","
        end
    end
    return declared
end

---@param tokens vm.Token[]
---@return string code that declares the earlier locals that the tokens name
function Scope:declarations(tokens)
    local parts, seen = {}, {}
    for position, token in ipairs(tokens) do
        local known = lexer.is_variable(tokens, position) and not seen[token.text] and self.locals[token.text]
        if known then
            seen[token.text] = true
            table.insert(parts, ("local %s %s= ...;"):format(token.text, known.constant and "<const> " or ""))
        end
    end
    return table.concat(parts)
end

---@param declared {name: string, attribute: vm.Token?}[]
---@param getters function[]
function Scope:keep(declared, getters)
    for position, variable in ipairs(declared) do
        local cell = getters[position]
        if variable.attribute then
            local value = cell() -- the compiler may have folded a constant, and left no upvalue
            cell = function() return value end
            if variable.attribute.text == "close" and value then
                if not rawget(debug.getmetatable(value) or {}, "__close") then
                    check.fail("variable '%s' got a non-closable value", variable.name)
                end
                table.insert(self.closing, value)
            end
        end
        self.locals[variable.name] = { cell = cell, constant = variable.attribute ~= nil }
    end
end

---@param statement vm.Statement
---@param name string of the chunk
---@return function? chunk which returns an expression's values, packed
---@return string|integer problem or else the number of locals that it declares
function Scope:compile(statement, name)
    local code, tokens = statement.code, lexer.tokens(statement.code)
    local declared, getters = top_level_locals(tokens), {}
    for position, variable in ipairs(declared) do
        getters[position] = ("function() return %s end"):format(variable.name)
        local attribute = variable.attribute
        if attribute then code = code:sub(1, attribute.from - 1) .. "const" .. code:sub(attribute.to + 1) end
    end
    -- A tail call would lose the user's line.
    if statement.is_expression then code = ("return __pack(%s)"):format(code) end
    if #declared > 0 then code = ("%s; __keep { %s }"):format(code, table.concat(getters, ", ")) end
    local make, problem = load(("local __pack, __keep = ...;%s return function(...) %s%s end")
        :format(self:declarations(tokens), ("\n"):rep(statement.line - 1), code), name)
    if not make then return nil, problem --[[@as string]] end

    local chunk = make(table.pack, function(cells) self:keep(declared, cells) end)
    for position = 1, debug.getinfo(chunk, "u").nups do
        local known = self.locals[debug.getupvalue(chunk, position)]
        if known then debug.upvaluejoin(chunk, position, known.cell, 1) end
    end
    return chunk, #declared
end

---The globals, and over them the locals.
---@return table<string, any>
function Scope:variables()
    local variables = {}
    for name, value in next, _G do variables[name] = value end
    for name, known in pairs(self.locals) do variables[name] = known.cell() end
    return variables
end

function Scope:close()
    while #self.closing > 0 do
        local _ <close> = table.remove(self.closing)
    end
end

return Scope
