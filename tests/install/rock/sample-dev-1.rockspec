-- A rock with a Lua module and a C module, for costate to load.
package = "sample"
version = "dev-1"
source = { url = "git+file://." }
build = { type = "builtin", modules = { sample = "sample.lua", ["sample.core"] = "core.c" } }
