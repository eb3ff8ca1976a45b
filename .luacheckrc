std = "lua54"
max_line_length = 120
max_comment_line_length = 160
exclude_files = { "build" }

-- The library requires what it uses; only scripts see costate's globals.
stds.costate = {
    read_globals = {
        "costate", "matrix", "random", "expm", "expm_frechet", "logm", "sqrtm",
        "flow", "critical", "fit", "plot", "study", "help",
    },
}
files["examples"] = { std = "+costate" }
files["scripts"] = { std = "+costate" }
files["tests"] = { std = "+costate+busted" }
-- Declarations of C functions have no bodies.
files["stdlib/lua/meta"] = { unused = false, unused_args = false }
files["stdlib/lua/meta/globals.lua"] = { allow_defined_top = true, ignore = { "131" } }
