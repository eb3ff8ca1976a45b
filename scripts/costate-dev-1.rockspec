-- From the top of a checkout: luarocks --lua-version 5.4 make scripts/costate-dev-1.rockspec
rockspec_format = "3.0"
package = "costate"
version = "dev-1"
source = { url = "git+file://." }
description = {
    summary = "Matrices, matrix functions, critical points and regularized fits of linear networks",
    license = "MIT",
    maintainer = "The costate authors",
}
supported_platforms = { "linux" }
dependencies = { "lua >= 5.4, < 5.5" }
build = {
    type = "make",
    build_target = "module",
    -- The Makefile's own CFLAGS come later, so its level of optimization holds.
    build_variables = { CPPFLAGS = "$(CFLAGS)" },
    install_target = "install-module",
    install_variables = { LUA_LIBDIR = "$(LIBDIR)", DESTDIR = "" },
}
