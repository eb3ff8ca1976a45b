-- Loading and saving matrices. The matrix module includes these names; the work is required on first use.

---@class costate.matrix
local matrix = {}

---@class costate.Matrix
local Matrix = {}

---@class costate.LoadOptions
---@field variable? string which one, in a file that holds several
---@field header? boolean whether the top row of a table names its columns; inferred by default
---@field row_labels? boolean|integer|string their column (true is the first), or false; inferred by default
---@field columns? (integer|string)[] the columns to load, by place in the file or by name; all numbers by default
---@field delimiter? string one character, with " " for any run of spaces and tabs; inferred by default
---@field decimal? "."|"," inferred by default
---@field skip? integer|integer[] a count of lines at the top, or a list of line numbers, to leave out
---@field missing? string|number|(string|number)[] more ways to write a missing value, such as "-" or -999
---@field comment? string|false the character that starts a comment, "#" by default
---@field totals? "skip"|"keep" for a row labelled Total, which is an error by default if it is the last
---@field blank_rows? "skip"|"keep" "keep" reads a row of empty cells as missing values; "skip" by default
---@field encoding? string such as "windows-1252"; UTF-8 by default, or UTF-16 after its byte-order mark
---@field max_bytes? number the most that a matrix may take; by default 1 GB or 100 times the file, if that is more

---Reads a matrix from a CSV, TSV or whitespace table, or from an .npy, .npz, .mat or Octave text file.
---Missing cells are NaN. A file that could be read in two ways is an error, which names the option that decides.
---```lua
---matrix.eye(2):save("responses.csv", { row_labels = { "g1", "g2" }, col_labels = { "mint", "pine" } })
---local X, units, odours = matrix.load("responses.csv")
---print(X, units[1], odours[2])
---```
---@param path string
---@param options? costate.LoadOptions
---@return costate.Matrix
---@return string[]? row_labels
---@return string[]? col_labels
function matrix.load(path, options) return require("costate.files.load").one(path, options) end

---Reads every matrix of an .npz, .mat or Octave text file. All three results are tables by name.
---```lua
---matrix.save_all("pair.npz", { X = matrix.eye(2), y = matrix { 1, 2 } })
---print(matrix.load_all("pair.npz").y)
---```
---@param path string
---@param options? {max_bytes?: number} as in `matrix.load`, for all the matrices together
---@return table<string, costate.Matrix>
---@return table<string, string[]> row_labels
---@return table<string, string[]> col_labels
function matrix.load_all(path, options) return require("costate.files.load").all(path, options) end

---One variable of a file that holds several.
---@class costate.Variable
---@field name string
---@field kind string "matrix" for one that loads; else what it is, such as "struct" or "3-D array"
---@field rows? integer of a matrix
---@field cols? integer

---Lists the variables of an .npz, .mat or Octave text file, in the file's order. The list prints as a table.
---```lua
---matrix.save_all("pair.mat", { X = matrix.eye(2), y = matrix { 1, 2 } })
---print(matrix.variables("pair.mat"))
---```
---@param path string
---@return costate.Variable[]
function matrix.variables(path) return require("costate.files.load").variables(path) end

---@class costate.SaveOptions
---@field row_labels? (string|number)[]
---@field col_labels? (string|number)[]
---@field variable? string its name in an .npz or .mat file, "A" by default
---@field format? "csv"|"tsv"|"txt"|"npy"|"npz"|"mat" by default the extension of the path
---@field delimiter? ","|";"|"\t"|"|"|" " of a table; by default that of its format, or ";" with decimal commas
---@field decimal? "."|"," of a table, "." by default
---@field compress? boolean of an .npz file, false by default

---Writes the matrix so that it loads back exactly. An old file is replaced whole, or not at all.
---```lua
---local A = matrix { { 1, 2 }, { 3, 4 } }
---A:save("A.csv", { col_labels = { "x", "y" } })
---A:save("A.mat", { variable = "weights" })
---```
---@param path string ending in .csv, .tsv, .txt, .npy, .npz or .mat
---@param options? costate.SaveOptions
function Matrix:save(path, options) return require("costate.files.save").one(self, path, options) end

---@class costate.SaveAllOptions
---@field row_labels? table<string, (string|number)[]> by the name of the matrix
---@field col_labels? table<string, (string|number)[]>
---@field format? "npz"|"mat" by default the extension of the path
---@field compress? boolean of an .npz file, false by default

---Writes several matrices, and their labels, to one .npz or .mat file.
---```lua
---matrix.save_all("fit.npz", { W = matrix.eye(2), lambda = 0.1 }, { col_labels = { W = { "x", "y" } } })
---```
---@param path string
---@param variables table<string, costate.MatrixLike>
---@param options? costate.SaveAllOptions
function matrix.save_all(path, variables, options)
    return require("costate.files.save").all(path, variables, options)
end

---Keeps the columns, or the rows, whose labels two matrices share, in the order of the first.
---```lua
---local X, Y, odours = matrix.align({ { 1, 2, 3 } }, { "a", "b", "c" }, { { 30, 10 } }, { "c", "a" })
---print(X, Y, table.concat(odours, " "))
---```
---@param A costate.MatrixLike
---@param a_labels string[]
---@param B costate.MatrixLike
---@param b_labels string[]
---@param options? {by?: "rows"|"columns"} by default, the one that the labels fit; square matrices need it
---@return costate.Matrix A
---@return costate.Matrix B
---@return string[] labels
function matrix.align(A, a_labels, B, b_labels, options)
    return require("costate.files.align")(A, a_labels, B, b_labels, options)
end

return { functions = matrix, methods = Matrix }
