/* The pool of workers, for Lua functions. stdlib/lua/costate/parallel.lua is its friendly face. */
#include "core/pool.h"

#include <string.h>
#include <sys/wait.h>

#include "bindings/callback.h"
#include "bindings/fields.h"
#include "bindings/workspace.h"
#include "linalg/blas.h"

typedef struct {
    cs_callback work, collect;
    int task;
    cs_bytes bytes;
    int wait_status; /* 0 unless the worker was lost */
    bool lost;
} lua_job;

static int call_work(lua_State *L) {
    lua_job *job = lua_touserdata(L, 2);
    lua_settop(L, 1);
    lua_pushinteger(L, job->task + 1);
    lua_call(L, 1, 1);
    job->bytes.data = luaL_checklstring(L, 1, &job->bytes.size);
    return 1;
}

static int call_collect(lua_State *L) {
    const lua_job *job = lua_touserdata(L, 2);
    lua_settop(L, 1);
    lua_pushinteger(L, job->task + 1);
    if (!job->lost)
        lua_pushlstring(L, job->bytes.data, job->bytes.size);
    else {
        lua_pushnil(L);
        if (WIFSIGNALED(job->wait_status))
            lua_pushfstring(L, "its worker was ended by a signal (%s)",
                            strsignal(WTERMSIG(job->wait_status)));
        else
            lua_pushfstring(L, "its worker exited with code %d", WEXITSTATUS(job->wait_status));
    }
    lua_call(L, lua_gettop(L) - 1, 1);
    return 1;
}

static cs_status work(void *context, cs_arena *, int task, cs_bytes *result) {
    lua_job *job = context;
    job->task = task;
    CS_TRY(cs_run_callback(&job->work, call_work, job));
    *result = job->bytes;
    return CS_OK;
}

static cs_status collect(void *context, int task, cs_bytes result) {
    lua_job *job = context;
    job->task = task;
    job->bytes = result;
    job->lost = false;
    return cs_run_callback(&job->collect, call_collect, job);
}

static cs_status lost(void *context, int task, int wait_status) {
    lua_job *job = context;
    job->task = task;
    job->wait_status = wait_status;
    job->lost = true;
    return cs_run_callback(&job->collect, call_collect, job);
}

/* run(count, work, collect, {jobs, isolate}) */
static int pool_run(lua_State *L) {
    luaL_checktype(L, 4, LUA_TTABLE);
    lua_job job = {.work = cs_push_callback(L, 2), .collect = cs_push_callback(L, 3)};
    cs_pool_job request = {cs_check_size(L, 1, "parallel", "count"),
                           cs_size_field(L, 4, "jobs", 0),
                           cs_boolean_field(L, 4, "isolate", false),
                           &job,
                           work,
                           collect,
                           lost};
    /* One BLAS thread gives the same bits for any number of workers, and no more threads than cores. */
    int threads = cs_blas_threads();
    cs_blas_set_threads(1);
    cs_status status = cs_pool_run(cs_scratch(), &request);
    cs_blas_set_threads(threads);
    cs_check_callback(&job.work);
    cs_check_callback(&job.collect);
    cs_check_status(L, "parallel", status);
    return 0;
}

static int pool_default_jobs(lua_State *L) {
    if (!lua_isnoneornil(L, 1)) cs_pool_set_default_workers(cs_check_size(L, 1, "parallel", "jobs"));
    lua_pushinteger(L, cs_pool_default_workers());
    return 1;
}

static int pool_limit_jobs(lua_State *L) {
    cs_pool_limit_workers(cs_check_size(L, 1, "parallel", "jobs"));
    return 0;
}

static int pool_retire(lua_State *) {
    cs_pool_retire_worker();
    return 0;
}

int luaopen_costate_native_pool(lua_State *L) {
    static const luaL_Reg functions[] = {{"run", pool_run},
                                         {"default_jobs", pool_default_jobs},
                                         {"limit_jobs", pool_limit_jobs},
                                         {"retire", pool_retire},
                                         {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}
