/* The Lua module libtensorops_editor: the prompt's line editor, on libedit. A process has one
 * terminal, so its state is static. */
#include <errno.h>
#include <fcntl.h>
#include <histedit.h>
#include <locale.h>
#include <luajit-2.1/lauxlib.h>
#include <luajit-2.1/lua.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <termios.h>
#include <unistd.h>

enum { REMEMBERED = 10000 };

/* Where `read` has its arguments on Lua's stack. */
enum { PROMPT_ARGUMENT = 1, COMPLETER_ARGUMENT };

static EditLine *editor;
static History *entries;
static FILE *screen;
static bool marks_pastes, cancelled;
static lua_State *reader;

/* Text is UTF-8 whatever the user's locale. Only libedit is told, so that ops act as in scripts. */
static locale_t utf8;

static const char *prompt_text(EditLine *line)
{
    (void)line;
    return lua_tostring(reader, PROMPT_ARGUMENT);
}

static unsigned char cancel(EditLine *line, int key)
{
    (void)key;
    const LineInfoW *text = el_wline(line);
    el_cursor(line, (int)(text->lastchar - text->cursor));
    el_insertstr(line, "^C");
    el_push(line, "\n");
    cancelled = true;
    return CC_REFRESH;
}

static unsigned char complete(EditLine *line, int key)
{
    (void)key;
    const LineInfo *text = el_line(line);
    lua_pushvalue(reader, COMPLETER_ARGUMENT);
    lua_pushlstring(reader, text->buffer, text->cursor - text->buffer);
    unsigned char outcome = CC_ERROR;
    if (lua_pcall(reader, 1, 2, 0) == 0) {
        if (lua_isstring(reader, -2) && el_insertstr(line, lua_tostring(reader, -2)) == 0) {
            outcome = CC_REFRESH;
        } else if (lua_isstring(reader, -1)) {
            fprintf(screen, "\n%s\n", lua_tostring(reader, -1));
            outcome = CC_REDISPLAY;
        }
    }
    lua_settop(reader, COMPLETER_ARGUMENT);
    return outcome;
}

/* Takes what the terminal marks as pasted for text, so that its tabs and line ends are no keys. */
static unsigned char paste(EditLine *line, int key)
{
    (void)key;
    static const wchar_t end_mark[] = L"\033[201~";
    size_t matched = 0;
    wchar_t typed, unpaired = 0;
    while (end_mark[matched] && el_wgetc(line, &typed) == 1) {
        matched = typed == end_mark[matched] ? matched + 1 : typed == end_mark[0];
        bool ends_line = typed == L'\r' || typed == L'\n';
        bool ends_pair = ends_line && unpaired && typed != unpaired;
        unpaired = ends_line && !ends_pair ? typed : 0;
        if (!ends_pair)
            el_winsertstr(line, (wchar_t[]){ends_line ? L'\n' : typed, 0});
    }
    el_deletestr(line, (int)matched);
    return CC_REFRESH;
}

static void bind_keys(void)
{
    static const char *const bindings[][2] = {
        {"^C", "tensorops-cancel"},      {"^I", "tensorops-complete"},
        {"\\e[200~", "tensorops-paste"}, {"^R", "em-inc-search-prev"},
        {"^W", "ed-delete-prev-word"},   {"\\e[3~", "ed-delete-next-char"},
        {"\\e[1;5D", "ed-prev-word"},    {"\\e[1;5C", "em-next-word"},
    };
    /* The wide call, since the other copies the names and never frees them. */
    el_wset(editor, EL_ADDFN, L"tensorops-cancel", L"Drop the statement", cancel);
    el_wset(editor, EL_ADDFN, L"tensorops-complete", L"Complete a name", complete);
    el_wset(editor, EL_ADDFN, L"tensorops-paste", L"Insert pasted text", paste);
    for (size_t i = 0; i < sizeof bindings / sizeof *bindings; i++)
        el_set(editor, EL_BIND, bindings[i][0], bindings[i][1], NULL);
}

/* open(on_stdout, marks_pastes): draws on standard output, or else on standard error. */
static int open_editor(lua_State *lua)
{
    screen = lua_toboolean(lua, 1) ? stdout : stderr;
    marks_pastes = lua_toboolean(lua, 2);
    utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    editor = el_init("tensorops", stdin, screen, stderr);
    entries = history_init();
    if (editor && entries) {
        HistEvent event;
        history(entries, &event, H_SETSIZE, REMEMBERED);
        history(entries, &event, H_SETUNIQUE, 1);
        el_set(editor, EL_HIST, history, entries);
        el_set(editor, EL_EDITOR, "emacs");
        el_set(editor, EL_SIGNAL, 1);
        el_set(editor, EL_PROMPT_ESC, prompt_text, '\1');
        bind_keys();
        el_source(editor, NULL);
    }
    uselocale(before);
    return editor && entries ? 0 : luaL_error(lua, "cannot start the line editor");
}

/* While a line is typed, Ctrl-C is a key. As a signal, it would be missed between two reads. */
static void take_terminal(void)
{
    struct termios modes;
    el_resize(editor);
    el_set(editor, EL_PREP_TERM, 1);
    if (tcgetattr(STDIN_FILENO, &modes) == 0) {
        modes.c_cc[VINTR] = _POSIX_VDISABLE;
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    if (marks_pastes)
        fputs("\033[?2004h", screen);
}

static void release_terminal(void)
{
    el_set(editor, EL_PREP_TERM, 0);
    if (marks_pastes)
        fputs("\033[?2004l", screen);
    fflush(screen);
}

/* read(prompt, completer): gives the text, false after Ctrl-C, or nil at the end of the input. In
 * the prompt, \1 stands on both sides of what takes no room. Tab calls completer(text before the
 * cursor), which gives the text to insert, or else nil and a list to show. */
static int read_text(lua_State *lua)
{
    luaL_checkstring(lua, PROMPT_ARGUMENT);
    lua_settop(lua, COMPLETER_ARGUMENT);
    reader = lua;
    cancelled = false;

    locale_t before = uselocale(utf8);
    take_terminal();
    int count;
    const char *text = el_gets(editor, &count);
    bool signalled = !text && count < 0 && errno == EINTR;
    release_terminal();
    uselocale(before);

    if (signalled)
        fputc('\n', screen);
    if (cancelled || signalled)
        lua_pushboolean(lua, false);
    else
        lua_pushstring(lua, text);
    return 1;
}

/* remember(text): lets the arrow keys and Ctrl-R find it. */
static int remember(lua_State *lua)
{
    HistEvent event;
    history(entries, &event, H_ENTER, luaL_checkstring(lua, 1));
    return 0;
}

/* append(path, text): adds to a file that only the user may read, if it can, making its folders.
 * It is one write, so that those of two processes cannot mix. Gives whether it could. */
static int append(lua_State *lua)
{
    size_t size;
    const char *text = luaL_checklstring(lua, 2, &size), *path = luaL_checkstring(lua, 1);
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        lua_pushlstring(lua, path, slash - path);
        mkdir(lua_tostring(lua, -1), S_IRWXU);
        lua_pop(lua, 1);
    }
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    lua_pushboolean(lua, file >= 0 && write(file, text, size) == (ssize_t)size);
    if (file >= 0)
        close(file);
    return 1;
}

int luaopen_libtensorops_editor(lua_State *lua)
{
    static const luaL_Reg functions[] = {
        {"open", open_editor}, {"read", read_text}, {"remember", remember},
        {"append", append},    {NULL, NULL},
    };
    lua_newtable(lua);
    luaL_register(lua, NULL, functions);
    return 1;
}
