#include "bindings/error.h"

#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "bindings/matrix.h"

static const char internal_prefix[] = "=[costate] ";

bool cs_is_user_frame(lua_State *L, lua_Debug *frame) {
    lua_getinfo(L, "Sl", frame);
    return frame->currentline > 0 && strncmp(frame->source, internal_prefix, sizeof internal_prefix - 1) != 0;
}

static void push_user_position(lua_State *L) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(L, level, &frame); level++) {
        if (cs_is_user_frame(L, &frame)) {
            lua_pushfstring(L, "%s:%d: ", frame.short_src, frame.currentline);
            return;
        }
    }
    lua_pushliteral(L, "");
}

void cs_raise(lua_State *L, const char *format, ...) {
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    push_user_position(L);
    lua_pushstring(L, message);
    lua_concat(L, 2);
    lua_error(L);
    unreachable();
}

/* Pushes a phrase such as `a 2x3 matrix`, `-1` or `the string "x"`. */
static const char *push_description(lua_State *L, int index) {
    enum { LONGEST_QUOTE = 40 };
    const cs_matrix *matrix = cs_to_matrix(L, index);
    if (matrix) return lua_pushfstring(L, "a %dx%d matrix", matrix->rows, matrix->cols);
    switch (lua_type(L, index)) {
    case LUA_TNONE:
    case LUA_TNIL: return lua_pushliteral(L, "missing");
    case LUA_TNUMBER:
        if (isnan(lua_tonumber(L, index))) return lua_pushliteral(L, "NaN");
        if (isinf(lua_tonumber(L, index)))
            return lua_pushstring(L, lua_tonumber(L, index) > 0 ? "Inf" : "-Inf");
        return luaL_tolstring(L, index, nullptr);
    case LUA_TBOOLEAN: return luaL_tolstring(L, index, nullptr);
    case LUA_TSTRING:
        if (lua_rawlen(L, index) > LONGEST_QUOTE) return lua_pushliteral(L, "a string");
        return lua_pushfstring(L, "the string \"%s\"", lua_tostring(L, index));
    default: {
        const char *kind = luaL_getmetafield(L, index, "__name") == LUA_TSTRING ? lua_tostring(L, -1)
                                                                                : luaL_typename(L, index);
        return lua_pushfstring(L, "%s %s", strchr("aeio", kind[0]) ? "an" : "a", kind);
    }
    }
}

void cs_raise_mismatch(lua_State *L, int index, const char *where, const char *name, const char *expected) {
    cs_raise(L, "%s: %s must be %s, but is %s", where, name, expected,
             push_description(L, lua_absindex(L, index)));
}

double cs_check_number(lua_State *L, int index, const char *where, const char *name) {
    if (lua_type(L, index) != LUA_TNUMBER) cs_raise_mismatch(L, index, where, name, "a number");
    return lua_tonumber(L, index);
}

int cs_check_size(lua_State *L, int index, const char *where, const char *name) {
    double size = lua_type(L, index) == LUA_TNUMBER ? lua_tonumber(L, index) : NAN;
    if (!(size >= 0 && size <= INT_MAX && size == floor(size)))
        cs_raise_mismatch(L, index, where, name, "a whole number from 0 to 2147483647");
    return (int)size;
}

static int error_position(lua_State *L) {
    push_user_position(L);
    return 1;
}

static int error_describe(lua_State *L) {
    lua_settop(L, 1);
    push_description(L, 1);
    return 1;
}

int luaopen_costate_native_error(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"position", error_position}, {"describe", error_describe}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
