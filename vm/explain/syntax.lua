-- Hints for Python and MATLAB written as Lua.
local lexer = require "vm.source.lexer"

local LITERAL = "a matrix is written matrix{{1, 2}, {3, 4}}, and a list {1, 2, 3}"
local SLICE = 'a slice is written A(":", 1) or A("1:2", ":"), and an entry A(i, j)'
local IMPORT = "there is nothing to import: matrix, expm, flow, critical, fit and plot are ready"

-- Patterns for a line whose strings are emptied. The first that matches wins.
local HABITS = {
    { "^%s*import%s", IMPORT },
    { "^%s*from%s.*%simport%s", IMPORT },
    { "^%s*def%s", "a function is written function f(x) … end" },
    { "^%s*[#%%]", "a comment starts with --" },
    { "^%s*//", "a comment starts with --" },
    { "!=", '"not equal" is written ~=' },
    { "%*%*", "a power is written x ^ 2, and A:power(2) goes entry by entry" },
    { "%.%*", "the product entry by entry is A:times(B)" },
    { "%./", "the quotient entry by entry is A:divide(B)" },
    { "%.%^", "the power entry by entry is A:power(p)" },
    { "@%s*%(.-%)%s*[%w_]", "a function is written function(x) return … end" },
    { "%f[%w_]lambda%s+[%w_, ]+:", "a function is written function(x) return … end" },
    { "@", "the matrix product is A * B" },
    { "\\", "A \\ b is written A:solve(b)" },
    { "[%w_)]'", "the transpose of A is A.T" },
    { "&&", "write and for &&" },
    { "||", "write or for ||" },
    { "!", "write not for !" },
    { "[-+*/]=", "there is no += or the like: write x = x + 1" },
    { "%+%+", "there is no ++: write x = x + 1" },
    { "%f[%w_]elif%s", "write elseif" },
    { "^%s*for%s.*%f[%w_]range%s*%(", "a loop is written for i = 1, n do … end" },
    { "^%s*for%s+[%w_]+%s*=[^,]*:", "a loop is written for i = 1, n do … end" },
    { "^%s*if%s.*:%s*$", "a condition is written if x then … end" },
    { "^%s*[fw][oh][ri]l?e?%s.*:%s*$", "a loop's body stands between do and end" },
    { "^%s*%[[%w_, ~]+%]%s*=", "several results are taken as U, S, V = A:svd()" },
    { "[=(,]%s*%[", LITERAL },
    { "^%s*%[", LITERAL },
    { "[%[(,]%s*%d*:", SLICE },
    { "[%w_]%[[^%]({]*,", SLICE },
    { "{%s*[%w_\"]+%s*:%s", "a table is written {name = value}" },
    { "^%s*if%s[^=]*[^=~<>]=[^=]", "a comparison is written ==" },
    { "%([^{]*%f[%w_][%a_][%w_]*%s*=[^=]", "options go in a table, as in f(x, {name = value})" },
    { "[%w_)]:[%a_][%w_]*%s*$", "a method needs its brackets, as in A:inv(); a field takes a dot, as in A.T" },
    { "%s[#%%]%s", "a comment starts with --" },
    { "[\128-\255]", "outside strings, Lua reads only ASCII: write lambda for λ, and plain quotes and minus signs" },
}

---@param line string that does not compile
---@return string? hint
return function(line)
    local parts, done = {}, 0
    for _, token in ipairs((lexer.tokens(line))) do
        local is_transpose = token.from == done + 1 and token.text:find("^'") and (parts[#parts] or ""):find("[%w_)]$")
        local text = token.kind == "string" and (is_transpose and "'" or '""') or token.text
        table.insert(parts, (token.from > done + 1 and " " or "") .. text)
        done = token.to
    end
    local code = table.concat(parts)
    for _, habit in ipairs(HABITS) do
        if code:find(habit[1]) then return habit[2] end
    end
end
