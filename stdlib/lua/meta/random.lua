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

---Whole numbers from low to high, both included: a number with no size, a column with one, and a matrix with two.
---```lua
---print(random.new(1):integer(1, 6), random.new(1):integer(1, 6, 2, 3))
---```
---@param low integer
---@param high integer
---@param rows? integer
---@param cols? integer
---@return any
function Random:integer(low, high, rows, cols) end

---A column of 1 … count in random order.
---```lua
---print(matrix.eye(4):col(random.new(1):permutation(4)))
---```
---@param count integer
---@return costate.Matrix
function Random:permutation(count) end

---A uniformly distributed (Haar) matrix with orthonormal columns, or rows if it is wide. A square one is as often a
---reflection as a rotation.
---```lua
---local Q = random.new(1):orthogonal(3)
---print(Q.T * Q)
---```
---@param rows integer
---@param cols? integer by default, as many as rows
---@return costate.Matrix
function Random:orthogonal(rows, cols) end

---An independent stream that depends only on this one's seed and the index, not on what has been drawn.
---```lua
---local rng = random.new(1)
---for trial = 1, 3 do print(rng:split(trial):normal()) end
---```
---@param index integer
---@return costate.Random
function Random:split(index) end
