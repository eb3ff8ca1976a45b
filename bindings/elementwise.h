#pragma once

#include "bindings/matrix.h"
#include "linalg/elementwise.h"

/* Pushes the operation of arguments 1 and 2, each a matrix or a number, repeated to a common shape. */
int cs_push_elementwise(lua_State *L, const char *where, cs_operation operation);
