-- Loading and saving matrices. The matrix module includes these names; the work is required on first use.
local functions, methods = {}, {}

function functions.load(path, options) return require("costate.files.load").one(path, options) end

function methods.save(A, path, options) return require("costate.files.save").one(A, path, options) end

return { functions = functions, methods = methods }
