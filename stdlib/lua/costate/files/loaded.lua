-- A matrix holds no labels, so this remembers those of each matrix that is loaded, for as long as it lives. A fit of
-- two loaded matrices can then tell that their stimuli differ.
local loaded = {}

local remembered = setmetatable({}, { __mode = "k" })

---@param list? string[]
---@return string[]?
local function copy(list) return list and table.move(list, 1, #list, 1, {}) end

---Returns its arguments.
---@param A costate.Matrix
---@param rows? string[]
---@param cols? string[]
---@return costate.Matrix, string[]?, string[]?
function loaded.remember(A, rows, cols)
    remembered[A] = { rows = copy(rows), cols = copy(cols) }
    return A, rows, cols
end

---@param A costate.Matrix
---@return {rows?: string[], cols?: string[]}
function loaded.of(A) return remembered[A] or {} end

return loaded
