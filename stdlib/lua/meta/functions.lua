---@meta
-- Functions of each entry, which are written in C. NaN stays NaN, and any other entry with no real result is an error.

---@class costate.Matrix
local Matrix = {}

---The magnitude of each entry.
---```lua
---print(matrix { -1.5, 2 }:abs())
---```
---@return costate.Matrix
function Matrix:abs() end

---The square root of each entry. `sqrtm` is that of the matrix.
---```lua
---print(matrix { 0.1, 0.5 }:sqrt())
---```
---@return costate.Matrix
function Matrix:sqrt() end

---The exponential of each entry. `expm` is that of the matrix.
---```lua
---print(matrix { 0.1, 0.5 }:exp())
---```
---@return costate.Matrix
function Matrix:exp() end

---exp(x) − 1, accurate near zero, of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:expm1())
---```
---@return costate.Matrix
function Matrix:expm1() end

---The natural logarithm of each entry. `logm` is that of the matrix.
---```lua
---print(matrix { 0.1, 0.5 }:log())
---```
---@return costate.Matrix
function Matrix:log() end

---log(1 + x), accurate near zero, of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:log1p())
---```
---@return costate.Matrix
function Matrix:log1p() end

---The logarithm to base 2 of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:log2())
---```
---@return costate.Matrix
function Matrix:log2() end

---The logarithm to base 10 of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:log10())
---```
---@return costate.Matrix
function Matrix:log10() end

---The sine of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:sin())
---```
---@return costate.Matrix
function Matrix:sin() end

---The cosine of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:cos())
---```
---@return costate.Matrix
function Matrix:cos() end

---The tangent of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:tan())
---```
---@return costate.Matrix
function Matrix:tan() end

---The inverse sine of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:asin())
---```
---@return costate.Matrix
function Matrix:asin() end

---The inverse cosine of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:acos())
---```
---@return costate.Matrix
function Matrix:acos() end

---The inverse tangent of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:atan())
---```
---@return costate.Matrix
function Matrix:atan() end

---The hyperbolic sine of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:sinh())
---```
---@return costate.Matrix
function Matrix:sinh() end

---The hyperbolic cosine of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:cosh())
---```
---@return costate.Matrix
function Matrix:cosh() end

---The hyperbolic tangent of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:tanh())
---```
---@return costate.Matrix
function Matrix:tanh() end

---The inverse hyperbolic sine of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:asinh())
---```
---@return costate.Matrix
function Matrix:asinh() end

---The inverse hyperbolic cosine of each entry.
---```lua
---print(matrix { 1, 2 }:acosh())
---```
---@return costate.Matrix
function Matrix:acosh() end

---The inverse hyperbolic tangent of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:atanh())
---```
---@return costate.Matrix
function Matrix:atanh() end

---The error function of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:erf())
---```
---@return costate.Matrix
function Matrix:erf() end

---The complementary error function of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:erfc())
---```
---@return costate.Matrix
function Matrix:erfc() end

---The logistic function 1 / (1 + exp(−x)) of each entry.
---```lua
---print(matrix { 0.1, 0.5 }:sigmoid())
---```
---@return costate.Matrix
function Matrix:sigmoid() end

---The sign, −1, 0 or 1, of each entry.
---```lua
---print(matrix { -1.5, 2 }:sign())
---```
---@return costate.Matrix
function Matrix:sign() end

---The floor of each entry.
---```lua
---print(matrix { -1.5, 2 }:floor())
---```
---@return costate.Matrix
function Matrix:floor() end

---The ceiling of each entry.
---```lua
---print(matrix { -1.5, 2 }:ceil())
---```
---@return costate.Matrix
function Matrix:ceil() end
