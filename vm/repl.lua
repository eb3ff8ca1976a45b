-- The interactive prompt.
local execute = require "vm.execute"
local system = require "costate.native.system"

---@param prompt string
---@return string?
local function read_line(prompt)
    if system.terminal_width(0) and system.terminal_width(1) then
        return require("vm.native.editor").read(prompt)
    end
    io.stdout:write(prompt):flush()
    return io.stdin:read("l")
end

---Reads lines until they make an expression or a statement. Returns nothing at the end of input.
---@return string? source
---@return function? chunk
---@return string? problem
local function read_chunk()
    local source = read_line("> ")
    while source do
        local chunk, expression_problem = load("return " .. source, "=stdin")
        if chunk then return source, chunk end
        local problem
        chunk, problem = load(source, "=stdin")
        local unfinished = not chunk and (problem .. "\n" .. expression_problem .. "\n"):find("<eof>\n")
        local line = unfinished and read_line(">> ")
        if not line then return source, chunk, problem end
        source = source .. "\n" .. line
    end
end

---@param chunk function
local function show_results(chunk)
    local results = table.pack(chunk())
    if results.n > 0 then print(table.unpack(results, 1, results.n)) end
end

return function()
    for source, chunk, problem in read_chunk do
        if source:find("%S") then require("vm.native.editor").remember(source) end
        local ok, message = false, problem
        if chunk then ok, message = execute.call(show_results, chunk) end
        if not ok then execute.report(message) end
    end
    print()
end
