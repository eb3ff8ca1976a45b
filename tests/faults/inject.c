/* Linked into costate-faults only, where the linker's --wrap sends each call of NAME to __wrap_NAME. It gives
 * scripts the module `inject`, which makes allocations fail and presses Ctrl-C. */
#include <errno.h>
#include <fcntl.h>
#include <lauxlib.h>
#include <lualib.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "bindings/workspace.h"
#include "vm/allocator.h"

typedef enum { LUA_HEAP, NATIVE_HEAP, NO_HEAP } heap_kind;
typedef enum { FAIL_ONCE, FAIL_FROM_THEN_ON, INTERRUPT } fault_kind;

enum { MOST_PLACES = 4096 };

static struct {
    heap_kind heap;
    fault_kind fault;
    pid_t process; /* Ctrl-C never reaches a worker alone */
    lua_Integer nth, count;
    int place_count;
    uintptr_t places[MOST_PLACES];
    lua_Integer first_at[MOST_PLACES];
} plan = {.heap = NO_HEAP};

static size_t lua_bytes, most_bytes = SIZE_MAX;
static bool in_lua_allocator;

/* The caller's address and the depth of the stack tell most chains of calls apart, without a backtrace. */
#define PLACE ((uintptr_t)__builtin_return_address(0) * 1000003 + (uintptr_t)__builtin_frame_address(0))

static void note_place(uintptr_t place) {
    for (int i = plan.place_count - 1; i >= 0; i--)
        if (plan.places[i] == place) return;
    if (plan.place_count == MOST_PLACES) return;
    plan.places[plan.place_count] = place;
    plan.first_at[plan.place_count++] = plan.count;
}

static bool refuses(heap_kind heap, uintptr_t place) {
    if (heap != plan.heap) return false;
    lua_Integer past = ++plan.count - plan.nth;
    if (plan.nth == 0) note_place(place);
    if (plan.nth == 0 || past < 0) return false;
    if (plan.fault == INTERRUPT && past == 0 && getpid() == plan.process) raise(SIGINT);
    /* Lua collects garbage and asks a second time. */
    return plan.fault == FAIL_FROM_THEN_ON || (plan.fault == FAIL_ONCE && past <= (heap == LUA_HEAP));
}

/* Defines __wrap_NAME, which returns `failure` when it is to fail. */
#define WRAP(name, parameters, arguments, bytes, failure)                                                    \
    void *__real_##name parameters;                                                                          \
    void *__wrap_##name parameters {                                                                         \
        if (in_lua_allocator || !(refuses(NATIVE_HEAP, PLACE) || (bytes) > most_bytes))                      \
            return __real_##name arguments;                                                                  \
        errno = ENOMEM;                                                                                      \
        return failure;                                                                                      \
    }

WRAP(malloc, (size_t size), (size), size, nullptr)
WRAP(calloc, (size_t count, size_t size), (count, size), count *size, nullptr)
WRAP(realloc, (void *block, size_t size), (block, size), size, nullptr)
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size), size, nullptr)
WRAP(mmap, (void *at, size_t size, int access, int flags, int file, off_t offset),
     (at, size, access, flags, file, offset), size, MAP_FAILED)
WRAP(fopen, (const char *path, const char *mode), (path, mode), 1, nullptr)
WRAP(fmemopen, (void *bytes, size_t size, const char *mode), (bytes, size, mode), 1, nullptr)
WRAP(open_memstream, (char **bytes, size_t *size), (bytes, size), 1, nullptr)
WRAP(fopencookie, (void *cookie, const char *mode, cookie_io_functions_t calls), (cookie, mode, calls), 1,
     nullptr)
/* Only a sanitized build sends every request of an arena this way. */
WRAP(cs_arena_grow, (cs_arena * arena, size_t count, size_t size), (arena, count, size), 1,
     (arena->exhausted = true, nullptr))

typeof(vm_allocate) __real_vm_allocate;

void *__wrap_vm_allocate(void *unused, void *block, size_t old_size, size_t new_size) {
    size_t held = block ? old_size : 0; /* for a new block, old_size is the type of the object */
    if (new_size > held &&
        (refuses(LUA_HEAP, PLACE + old_size - held) || lua_bytes + (new_size - held) > most_bytes))
        return nullptr;
    in_lua_allocator = true;
    void *moved = __real_vm_allocate(unused, block, old_size, new_size);
    in_lua_allocator = false;
    if (moved || new_size == 0) lua_bytes += new_size - held;
    return moved;
}

/* call(heap, fault, n, f) is pcall(f), with a fault at the heap's nth allocation. It returns the outcome, one
 * result, and the number of allocations. */
static int inject_call(lua_State *L) {
    heap_kind heap = luaL_checkoption(L, 1, nullptr, (const char *[]){"lua", "native", nullptr});
    plan.fault =
        luaL_checkoption(L, 2, nullptr, (const char *[]){"once", "from then on", "interrupt", nullptr});
    plan.nth = luaL_checkinteger(L, 3);
    plan.count = plan.place_count = 0;
    plan.process = getpid();
    lua_settop(L, 4);
    cs_arena_free(cs_scratch()); /* or the blocks that it keeps would never be asked for again */
    plan.heap = heap;
    int status = lua_pcall(L, 0, 1, 0);
    plan.heap = NO_HEAP;
    lua_pushboolean(L, status == LUA_OK);
    lua_insert(L, -2);
    lua_pushinteger(L, plan.count);
    return 3;
}

/* After a call with n = 0, which has no fault: the number of the first allocation at each place in the code.
 */
static int inject_places(lua_State *L) {
    lua_createtable(L, plan.place_count, 0);
    for (int i = 0; i < plan.place_count; i++) {
        lua_pushinteger(L, plan.first_at[i]);
        lua_rawseti(L, -2, i + 1);
    }
    return 1;
}

/* limit(bytes) caps Lua's heap and each other allocation. `ulimit -v` would not let a sanitizer start. */
static int inject_limit(lua_State *L) {
    most_bytes = luaL_checkinteger(L, 1);
    return 0;
}

static timer_t key_press;

/* call_for(seconds, f, ...) is pcall(f, ...), with Ctrl-C after that time. */
static int inject_call_for(lua_State *L) {
    long nanoseconds = (long)(luaL_checknumber(L, 1) * 1e9), second = 1000000000;
    timer_settime(key_press, 0,
                  &(struct itimerspec){.it_value = {nanoseconds / second, nanoseconds % second}}, nullptr);
    int status = lua_pcall(L, lua_gettop(L) - 2, LUA_MULTRET, 0);
    timer_settime(key_press, 0, &(struct itimerspec){}, nullptr);
    lua_pushboolean(L, status == LUA_OK);
    lua_replace(L, 1);
    return lua_gettop(L);
}

/* What the process holds that LeakSanitizer cannot see: the number of open files, whether it has a child, and
 * whether the shared workspace is in use. */
static int inject_held(lua_State *L) {
    enum { DESCRIPTORS = 64 };
    int files = 0;
    for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++) files += fcntl(descriptor, F_GETFD) >= 0;
    lua_pushinteger(L, files);
    lua_pushboolean(L, waitpid(-1, nullptr, WNOHANG) >= 0);
    cs_arena *scratch = cs_scratch();
    const char *next = scratch->next;
    bool exhausted = scratch->exhausted;
    cs_arena_release(&(cs_arena_mark){.arena = scratch});
    lua_pushboolean(L, exhausted || scratch->next != next);
    return 3;
}

/* Commits a fault that the sanitizers must report. */
static int inject_blunder(lua_State *L) {
    enum { LEAK, OVERRUN, USE_AFTER_RELEASE, OVERFLOW };
    static char *volatile bytes;
    [[maybe_unused]] static volatile int largest = INT32_MAX;
    cs_arena_mark before = cs_arena_here(cs_scratch());
    int blunder = luaL_checkoption(
        L, 1, nullptr, (const char *[]){"leak", "overrun", "use after release", "overflow", nullptr});
    bytes = cs_arena_take(cs_scratch(), CS_ARENA_ALIGNMENT, 1);
    cs_arena_take(cs_scratch(), 1, 1);
    if (blunder == OVERRUN) bytes[CS_ARENA_ALIGNMENT] = 0;
    cs_arena_release(&before);
    if (blunder == USE_AFTER_RELEASE) bytes[0] = 0;
    if (blunder == OVERFLOW) largest++;
    for (int i = 0; blunder == LEAK && i < 10; i++) bytes = malloc(1);
    return 0;
}

static int open_inject(lua_State *L) {
    static const luaL_Reg functions[] = {{"call", inject_call},   {"places", inject_places},
                                         {"limit", inject_limit}, {"call_for", inject_call_for},
                                         {"held", inject_held},   {"blunder", inject_blunder},
                                         {nullptr, nullptr}};
    timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGINT},
                 &key_press);
    luaL_newlib(L, functions);
    return 1;
}

typeof(luaL_openlibs) __real_luaL_openlibs;

void __wrap_luaL_openlibs(lua_State *L) {
    __real_luaL_openlibs(L);
    luaL_requiref(L, "inject", open_inject, 0);
    lua_pop(L, 1);
}
