/* The modules inside the binary. scripts/embed.lua writes the table: every Lua file of the library and the
 * host, and every C function named luaopen_costate_native_* or luaopen_vm_native_*. */
#pragma once

#include <lua.h>

typedef struct {
    const char *name; /* null ends the table */
    lua_CFunction open;
    const unsigned char *bytecode;
    size_t size;
} cs_module;

extern const cs_module cs_modules[];

/* Puts every module into package.preload, and returns the `costate` table. */
int luaopen_costate(lua_State *L);
