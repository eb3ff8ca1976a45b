---@meta
-- The methods of a random stream, which are written in C.

---A stream of random numbers.
---@class costate.Random
local Random = {}

---Standard normal values: a number with no size, a column with one, and a matrix with two.
---```lua
---print(random.new(1):normal(2, 3))
---```
---@param rows? integer
---@param cols? integer
---@return costate.Matrix|number
function Random:normal(rows, cols) end

---Values uniform on [0, 1): a number with no size, a column with one, and a matrix with two.
---```lua
---print(random.new(1):uniform(2, 3))
---```
---@param rows? integer
---@param cols? integer
---@return costate.Matrix|number
function Random:uniform(rows, cols) end

---A whole number from low to high, both included.
---```lua
---print(random.new(1):integer(1, 6))
---```
---@param low integer
---@param high integer
---@return integer
function Random:integer(low, high) end

---An independent stream that depends only on this one's seed and the index, not on what has been drawn.
---```lua
---local rng = random.new(1)
---for trial = 1, 3 do print(rng:split(trial):normal()) end
---```
---@param index integer
---@return costate.Random
function Random:split(index) end
