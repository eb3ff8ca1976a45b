/* Line editing for the REPL, on libedit. What Enter, Tab and the like do is in vm/repl/keys.lua. */
#include <errno.h>
#include <histedit.h>
#include <lauxlib.h>
#include <limits.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "core/cancel.h"

#define CONTROL(letter) ((letter) & 0x1f)

enum { ESCAPE = 0x1b, PROMPT_ARGUMENT = 1, HANDLER_ARGUMENT = 2 };

static EditLine *editor;
static History *entries;
static lua_State *reader; /* which is inside editor_read */
static bool searching;

static bool input_is_waiting() {
    int count = 0;
    return ioctl(STDIN_FILENO, FIONREAD, &count) == 0 && count > 0;
}

static void follow_window_size() {
    static struct winsize known;
    struct winsize size;
    if (ioctl(STDIN_FILENO, TIOCGWINSZ, &size) != 0 || memcmp(&size, &known, sizeof size) == 0) return;
    if (known.ws_col > 0) el_resize(editor);
    known = size;
}

/* libedit's Ctrl-R search swallows the escape that ends it, which would spill the rest of an arrow key. */
static void follow_search(wchar_t key) {
    if (searching && key == ESCAPE && input_is_waiting()) el_wpush(editor, L"\033");
    bool edits_pattern = key >= ' ' || key == CONTROL('H') || key == CONTROL('W');
    searching = key == CONTROL('R') || (searching && edits_pattern);
}

static int read_character(EditLine *, wchar_t *character) {
    mbstate_t state = {};
    for (;;) {
        char byte;
        ssize_t count = read(STDIN_FILENO, &byte, 1);
        cs_cancel_requested = 0; /* nothing runs that a signal could stop */
        if (count < 0 && errno == EINTR) continue;
        if (count <= 0) return (int)count;
        size_t used = mbrtowc(character, &byte, 1, &state);
        if (used <= 1) break;
        if (used == (size_t)-1) state = (mbstate_t){};
    }
    follow_search(*character);
    return 1;
}

/* In this mode the terminal marks pasted text, so that its tabs and line ends are not taken for keys. */
static void mark_pastes(bool on) {
    const char *terminal = getenv("TERM");
    if (terminal && strcmp(terminal, "dumb") != 0) fputs(on ? "\033[?2004h" : "\033[?2004l", stdout);
    fflush(stdout);
}

static int length_of_line() { return (int)(el_wline(editor)->lastchar - el_wline(editor)->buffer); }

static void replace_line(const char *before, const char *after) {
    el_cursor(editor, length_of_line());
    el_deletestr(editor, length_of_line());
    el_insertstr(editor, before);
    int cursor = length_of_line();
    el_insertstr(editor, after);
    el_cursor(editor, cursor - length_of_line());
}

/* The handler takes the key's name, the text before and after the cursor, and whether more input waits. It
 * returns nothing for a beep, or else the two new texts, and perhaps keys for libedit to act on. */
static unsigned char ask_handler(const char *key) {
    follow_window_size();
    const LineInfo *line = el_line(editor);
    int top = lua_gettop(reader);
    lua_pushvalue(reader, HANDLER_ARGUMENT);
    lua_pushstring(reader, key);
    lua_pushlstring(reader, line->buffer, line->cursor - line->buffer);
    lua_pushlstring(reader, line->cursor, line->lastchar - line->cursor);
    lua_pushboolean(reader, input_is_waiting());
    bool answered = lua_pcall(reader, 4, 3, 0) == LUA_OK && lua_isstring(reader, -3);
    if (answered) replace_line(lua_tostring(reader, -3), lua_tostring(reader, -2));
    if (answered && lua_isstring(reader, -1)) el_push(editor, lua_tostring(reader, -1));
    lua_settop(reader, top);
    return answered ? CC_REFRESH : CC_ERROR;
}

#define HANDLED_KEY(name)                                                                                    \
    static unsigned char on_##name(EditLine *, wint_t) { return ask_handler(#name); }
HANDLED_KEY(enter)
HANDLED_KEY(break_line)
HANDLED_KEY(tab)
HANDLED_KEY(cancel)
HANDLED_KEY(up)
HANDLED_KEY(down)
HANDLED_KEY(home)
HANDLED_KEY(end)
HANDLED_KEY(paste)
HANDLED_KEY(restore)

static unsigned char on_suspend(EditLine *, wint_t) {
    mark_pastes(false);
    el_set(editor, EL_PREP_TERM, 0);
    kill(0, SIGTSTP);
    el_set(editor, EL_PREP_TERM, 1);
    mark_pastes(true);
    return CC_REDISPLAY;
}

static char *current_prompt(EditLine *) { return (char *)lua_tostring(reader, PROMPT_ARGUMENT); }

static void bind_keys() {
    static const struct {
        const wchar_t *name;
        unsigned char (*function)(EditLine *, wint_t); /* null for libedit's own */
        const wchar_t *keys[5];
    } bindings[] = {
        {L"costate-enter", on_enter, {L"^M", L"^J"}},
        {L"costate-break-line", on_break_line, {L"\\e^M", L"\\e^J"}},
        {L"costate-tab", on_tab, {L"^I"}},
        {L"costate-cancel", on_cancel, {L"^C"}},
        {L"costate-up", on_up, {L"\\e[A", L"\\eOA"}},
        {L"costate-down", on_down, {L"\\e[B", L"\\eOB"}},
        {L"costate-home", on_home, {L"^A", L"\\e[H", L"\\eOH", L"\\e[1~"}},
        {L"costate-end", on_end, {L"^E", L"\\e[F", L"\\eOF", L"\\e[4~"}},
        {L"costate-paste", on_paste, {L"\\e[200~"}},
        {L"costate-restore", on_restore, {L"^Xr"}},
        {L"costate-suspend", on_suspend, {L"^Z"}},
        {L"ed-newline", nullptr, {L"^Xa"}},
        {L"ed-prev-history", nullptr, {L"^P"}},
        {L"ed-next-history", nullptr, {L"^N"}},
        {L"em-inc-search-prev", nullptr, {L"^R"}},
        {L"ed-delete-prev-word", nullptr, {L"^W"}},
        {L"ed-delete-next-char", nullptr, {L"\\e[3~"}},
        {L"em-next-word", nullptr, {L"\\e[1;5C", L"\\e[1;3C"}},
        {L"ed-prev-word", nullptr, {L"\\e[1;5D", L"\\e[1;3D"}},
    };
    for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++) {
        const wchar_t *name = bindings[i].name;
        if (bindings[i].function) el_wset(editor, EL_ADDFN, name, name, bindings[i].function);
        for (const wchar_t *const *key = bindings[i].keys; *key; key++)
            el_wset(editor, EL_BIND, *key, name, nullptr);
    }
}

/* read(prompt, handler) is the accepted text, or nil at the end of input. In the prompt, a
 * pair of \1 encloses what takes no room. */
static int editor_read(lua_State *L) {
    luaL_checkstring(L, PROMPT_ARGUMENT);
    reader = L;
    int count;
    el_set(editor, EL_PREP_TERM, 1); /* before the prompt shows, or a quick key would reach the terminal */
    mark_pastes(true);
    const char *text = el_gets(editor, &count);
    mark_pastes(false);
    lua_pushstring(L, text);
    return 1;
}

/* pasted() is the text up to the mark that ends a paste. */
static int editor_pasted(lua_State *L) {
    static const char mark[] = "\033[201~";
    const size_t mark_size = sizeof mark - 1;
    luaL_Buffer text;
    luaL_buffinit(L, &text);
    for (wchar_t character; el_wgetc(editor, &character) == 1;) {
        int size = wctomb(luaL_prepbuffsize(&text, MB_LEN_MAX), character);
        if (size > 0) luaL_addsize(&text, size);
        size_t length = luaL_bufflen(&text);
        if (length >= mark_size && memcmp(luaL_buffaddr(&text) + length - mark_size, mark, mark_size) == 0) {
            luaL_buffsub(&text, mark_size);
            break;
        }
    }
    luaL_pushresult(&text);
    return 1;
}

/* press(keys) has the next `read` start with these keys. */
static int editor_press(lua_State *L) {
    el_push(editor, luaL_checkstring(L, 1));
    return 0;
}

static int editor_remember(lua_State *L) {
    HistEvent event;
    history(entries, &event, H_ENTER, luaL_checkstring(L, 1));
    return 0;
}

int luaopen_vm_native_editor(lua_State *L) {
    static const luaL_Reg functions[] = {{"read", editor_read},
                                         {"pasted", editor_pasted},
                                         {"press", editor_press},
                                         {"remember", editor_remember},
                                         {nullptr, nullptr}};
    /* Text is UTF-8 throughout. LC_NUMERIC stays as it is, or numbers would change their spelling. */
    if (!setlocale(LC_CTYPE, "C.UTF-8")) setlocale(LC_CTYPE, "");
    editor = el_init("costate", stdin, stdout, stderr);
    entries = history_init();
    if (!editor || !entries) return luaL_error(L, "not enough memory");
    HistEvent event;
    history(entries, &event, H_SETSIZE, INT_MAX);
    history(entries, &event, H_SETUNIQUE, 1);
    el_set(editor, EL_HIST, history, entries);
    el_set(editor, EL_EDITOR, "emacs");
    el_set(editor, EL_PROMPT_ESC, current_prompt, '\1');
    el_wset(editor, EL_GETCFN, read_character);
    /* While editing, Ctrl-C is a key, and a pasted carriage return stays one. */
    el_set(editor, EL_SETTY, "-d", "-isig", "-icrnl", "-inlcr", nullptr);
    el_source(editor, nullptr); /* first, since its `bind -v` would undo every binding */
    bind_keys();
    luaL_newlib(L, functions);
    return 1;
}
