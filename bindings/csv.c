/* The cells of a CSV file, for tables of results. */
#include <lauxlib.h>

#include "io/decimal.h"
#include "io/save.h"

static int cell_from_number(lua_State *L) {
    char text[CS_DECIMAL_SIZE];
    lua_pushlstring(L, text, cs_format_decimal(luaL_checknumber(L, 1), text));
    return 1;
}

static int cell_from_text(lua_State *L) {
    cs_bytes text;
    text.data = luaL_checklstring(L, 1, &text.size);
    luaL_Buffer cell;
    luaL_pushresultsize(&cell, cs_quote_cell(text, luaL_buffinitsize(L, &cell, 2 * text.size + 3)));
    return 1;
}

int luaopen_costate_native_csv(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"number", cell_from_number}, {"text", cell_from_text}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
