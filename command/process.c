/* The Lua module libtensorops_process: what the command needs of its process, which is mostly
 * signals. It is apart from the core, which leaves those to the program that it is in. */
#include <glob.h>
#include <luajit-2.1/lauxlib.h>
#include <luajit-2.1/lua.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void handle(int signal_number, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags};
    sigaction(signal_number, &action, NULL);
}

static sem_t end_asked;

static void ask_to_end(int signal_number)
{
    (void)signal_number;
    sem_post(&end_asked);
}

/* A handler may not flush, and the main thread may be in a loop that heeds nothing. */
static void *end_when_asked(void *unused)
{
    while (sem_wait(&end_asked) != 0)
        continue;
    flockfile(stdout);
    fflush(stdout);
    raise(SIGINT);
    return unused;
}

/* end_on_signals(): a closed pipe ends the process, even if its parent ignored those. So does
 * Ctrl-C, once what was printed is written, or at once when it is pressed again. */
static int end_on_signals(lua_State *lua)
{
    pthread_t thread;
    sem_init(&end_asked, 0, 0);
    int failure = pthread_create(&thread, NULL, end_when_asked, NULL);
    if (failure)
        return luaL_error(lua, "cannot start a thread: %s", strerror(failure));
    handle(SIGINT, ask_to_end, SA_RESETHAND | SA_RESTART);
    handle(SIGPIPE, SIG_DFL, 0);
    return 0;
}

static lua_State *interruptible;
static const char *spared_folder;
static atomic_int presses;

/* Our own Lua code is spared: stopped halfway, it could lose a handle or release one twice. The
 * hook stays set, so that a `pcall` in a loop cannot swallow the interrupt. */
static void stop_users_code(lua_State *lua, lua_Debug *frame)
{
    lua_getinfo(lua, "Sl", frame);
    if (frame->currentline > 0 &&
        strncmp(frame->source, spared_folder, strlen(spared_folder)) != 0) {
        lua_pushliteral(lua, "interrupted");
        lua_error(lua);
    }
}

static void interrupt(int signal_number)
{
    static const char advice[] = "\nwaiting for the op to end; Ctrl-\\ quits tensorops\n";
    (void)signal_number;
    lua_sethook(interruptible, stop_users_code, LUA_MASKCOUNT, 1);
    if (++presses == 2)
        (void)!write(STDERR_FILENO, advice, sizeof advice - 1);
}

/* catch_interrupts(folder): from now on, Ctrl-C only raises an error in Lua code whose source does
 * not start with `folder`. */
static int catch_interrupts(lua_State *lua)
{
    spared_folder = luaL_checkstring(lua, 1);
    lua_settop(lua, 1);
    luaL_ref(lua, LUA_REGISTRYINDEX);
    interruptible = lua;
    handle(SIGINT, interrupt, 0); /* not restarted, so that a wait for input ends */
    return 0;
}

/* take_interrupt(): gives whether Ctrl-C was pressed since the last call, and lets code run again.
 */
static int take_interrupt(lua_State *lua)
{
    if (lua_gethook(lua) == stop_users_code)
        lua_sethook(lua, NULL, 0, 0);
    bool was_pressed = atomic_exchange(&presses, 0) > 0;
    if (was_pressed) {
        clearerr(stdin);
        clearerr(stdout);
    }
    lua_pushboolean(lua, was_pressed);
    return 1;
}

/* flush(): gives whether all that was ever printed has been written, which `print` does not say. */
static int flush(lua_State *lua)
{
    lua_pushboolean(lua, fflush(stdout) == 0 && !ferror(stdout));
    return 1;
}

/* glob(pattern): gives the paths that match it, with a slash after those of folders. */
static int matching_paths(lua_State *lua)
{
    glob_t found = {0};
    bool has_any = glob(luaL_checkstring(lua, 1), GLOB_MARK | GLOB_NOSORT, NULL, &found) == 0;
    lua_newtable(lua);
    for (size_t i = 0; has_any && i < found.gl_pathc; i++) {
        lua_pushstring(lua, found.gl_pathv[i]);
        lua_rawseti(lua, -2, (int)i + 1);
    }
    globfree(&found);
    return 1;
}

/* seconds(): the time that has passed since some fixed moment. */
static int seconds(lua_State *lua)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    lua_pushnumber(lua, (double)now.tv_sec + (double)now.tv_nsec * 1e-9);
    return 1;
}

int luaopen_libtensorops_process(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"end_on_signals", end_on_signals},
        {"catch_interrupts", catch_interrupts},
        {"take_interrupt", take_interrupt},
        {"flush", flush},
        {"glob", matching_paths},
        {"seconds", seconds},
        {NULL, NULL},
    };
    lua_newtable(lua);
    luaL_register(lua, NULL, functions);
    return 1;
}
