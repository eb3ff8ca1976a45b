---@meta costate.native.system

local system = {}

---Monotonic wall seconds, for timing.
---```lua
---local start = costate.now()
---expm(matrix.eye(100))
---print(costate.now() - start)
---```
---@return number
function system.now() end

---The processor and the libraries that costate runs on.
---@class costate.Machine
---@field cores integer that this process may use
---@field kernels "portable"|"avx2"|"avx512" the instruction set of the small-matrix kernels
---@field blas string the version and build of OpenBLAS
---@field blas_kernel string the kernel that it chose for this CPU
---@field blas_threads integer

---What costate runs on.
---```lua
---print(costate.machine().kernels)
---```
---@return costate.Machine
function system.machine() end

---@param descriptor integer 0, 1 or 2
---@return integer? columns nil if it is no terminal
function system.terminal_width(descriptor) end

---Writes a file whole, or leaves the old one.
---@param path string
---@param bytes string
---@return true? saved
---@return string? cause
function system.replace_file(path, bytes) end

---Runs a program, with no shell between.
---@param input string
---@param program string
---@param ... string its arguments
---@return integer? exit_code nil if it cannot start
---@return string output or the cause
---@return string errors
function system.run(input, program, ...) end

return system
