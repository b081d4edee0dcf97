/* libFuzzer's target for every format: see tools/fuzz. A file may be refused, but it may not cause
 * a bad access, a leak or a long wait. */
#include "table_input.h"
#include "tensorops.h"
#include "zip_input.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { MAX_SECONDS_AN_INPUT = 2 };

/* Holds a handle of any type until the end of the scope. */
#define HELD __attribute__((cleanup(release)))

static void release(void *variable)
{
    tops_release(*(void **)variable);
}

static const tops_load_options options = {.device = TOPS_CPU, .max_unpacked = 16 << 20};
static int input;
static char path[32]; /* of the input */
static const char *scratch_path;
static tops_error err;

static void require(bool holds, const char *complaint)
{
    if (!holds) {
        fprintf(stderr, "%s\n", complaint);
        abort();
    }
}

/* ---- The formats. Each reads `path`, and has its seeds in fuzz/seeds/NAME. ---- */

static void fuzz_npz(void)
{
    HELD tops_bundle *bundle = NULL;
    zip_listed_members(input);
    if (tops_load_npz(path, &options, false, &bundle, &err) == TOPS_OK)
        tops_save_npz("/dev/null", tops_bundle_root(bundle), false, &err);
}

/* These go through their writers too. Each tells whether `from` loaded, and saves it to `to`. */

static bool saved(tops_status status)
{
    require(status == TOPS_OK, err.message);
    return true;
}

static bool copy_conllu(const char *from, const char *to)
{
    HELD tops_forest *forest = NULL;
    tops_strings *texts[TOPS_CONLLU_TEXTS] = {NULL};
    bool copied = tops_load_conllu(from, &options, &forest, texts, &err) == TOPS_OK &&
                  saved(tops_save_conllu(to, forest, (const tops_strings *const *)texts, &err));
    for (int text = 0; text < TOPS_CONLLU_TEXTS; text++)
        tops_release(texts[text]);
    return copied;
}

static bool copy_edges(const char *from, const char *to)
{
    HELD tops_tensor *rows = NULL, *cols = NULL, *values = NULL;
    return tops_load_edges(from, &options, &rows, &cols, &values, &err) == TOPS_OK &&
           saved(tops_save_edges(to, rows, cols, values, &err));
}

static bool copy_lines(const char *from, const char *to)
{
    HELD tops_strings *lines = NULL;
    return tops_load_lines(from, &options, &lines, &err) == TOPS_OK &&
           saved(tops_save_lines(to, lines, &err));
}

static bool copy_mtx(const char *from, const char *to)
{
    HELD tops_sparse *sparse = NULL;
    HELD tops_tensor *dense = NULL;
    tops_mtx_options general = {0};
    return tops_load_mtx(from, &options, &sparse, &dense, &err) == TOPS_OK &&
           saved(sparse ? tops_save_mtx_sparse(to, sparse, &general, &err)
                        : tops_save_mtx(to, dense, &general, &err));
}

static bool copy_newick(const char *from, const char *to)
{
    HELD tops_forest *forest = NULL;
    HELD tops_strings *names = NULL;
    HELD tops_tensor *lengths = NULL;
    return tops_load_newick(from, &options, &forest, &names, &lengths, &err) == TOPS_OK &&
           saved(tops_save_newick(to, forest, names, lengths, &err));
}

static bool copy_npy(const char *from, const char *to)
{
    HELD tops_tensor *numbers = NULL;
    HELD tops_strings *text = NULL;
    return tops_load_npy(from, &options, &numbers, &text, &err) == TOPS_OK &&
           saved(text ? tops_save_npy_strings(to, text, &err) : tops_save_npy(to, numbers, &err));
}

static bool copy_ptb(const char *from, const char *to)
{
    HELD tops_forest *forest = NULL;
    HELD tops_strings *labels = NULL, *words = NULL;
    return tops_load_ptb(from, &options, &forest, &labels, &words, &err) == TOPS_OK &&
           saved(tops_save_ptb(to, forest, labels, words, &err));
}

/* Where "========" stands for the header's length, the header is the first line, so that it can
 * grow and shrink. */
static void measure_header(void)
{
    static char start[1 << 16];
    ssize_t size = pread(input, start, sizeof start, 0);
    const char *end = size > 8 ? memchr(start, '\n', size) : NULL;
    if (end && memcmp(start, "========", 8) == 0)
        (void)!pwrite(input, &(int64_t){end + 1 - (start + 8)}, 8, 0);
}

static bool copy_safetensors(const char *from, const char *to)
{
    HELD tops_bundle *bundle = NULL;
    measure_header();
    return tops_load_safetensors(from, &options, false, &bundle, &err) == TOPS_OK &&
           saved(tops_save_safetensors(to, tops_bundle_root(bundle), &err));
}

/* Reads every chunk, and copies the first. Tables that no file can hold are not copied. */
static bool copy_table(const char *from, const char *to, bool is_csv, unsigned variant)
{
    enum { MOST_COLUMNS = 64 };
    HELD tops_table_reader *table = NULL;
    int64_t rows, count = 0;
    if (open_varied_table(from, is_csv, variant, &options, &table, &err) != TOPS_OK ||
        tops_table_read(table, &rows, &err) != TOPS_OK)
        return false;
    tops_column columns[MOST_COLUMNS];
    for (; count < MOST_COLUMNS && tops_table_column(table, count); count++)
        columns[count] = *tops_table_column(table, count);
    bool has_names = count > 0 && (is_csv || rows > 0); /* jsonl has them only in its rows */
    tops_status status = is_csv
                             ? tops_save_csv(to, columns, count, &(tops_csv_dialect){0}, true, &err)
                             : tops_save_jsonl(to, columns, count, &err);
    bool copied =
        has_names && !(status != TOPS_OK && strstr(err.message, "infinity")) && saved(status);
    while (rows > 0 && tops_table_read(table, &rows, &err) == TOPS_OK)
        continue;
    return copied;
}

/* Each file is read plainly, and with the options that its size chooses. */
static void fuzz_table(bool is_csv)
{
    unsigned variants[] = {0, (unsigned)lseek(input, 0, SEEK_END)};
    for (int i = 0; i < 2; i++)
        if (copy_table(path, scratch_path, is_csv, variants[i]))
            require(copy_table(scratch_path, "/dev/null", is_csv, 0), err.message);
}

static void fuzz_csv(void)
{
    fuzz_table(true);
}

static void fuzz_jsonl(void)
{
    fuzz_table(false);
}

/* Whatever loads must save, and then load again. */
#define FUZZ_BY_COPYING(name)                                                                      \
    static void fuzz_##name(void)                                                                  \
    {                                                                                              \
        if (copy_##name(path, scratch_path))                                                       \
            require(copy_##name(scratch_path, "/dev/null"), err.message);                          \
    }

FUZZ_BY_COPYING(conllu)
FUZZ_BY_COPYING(edges)
FUZZ_BY_COPYING(lines)
FUZZ_BY_COPYING(mtx)
FUZZ_BY_COPYING(newick)
FUZZ_BY_COPYING(npy)
FUZZ_BY_COPYING(ptb)
FUZZ_BY_COPYING(safetensors)

static const struct {
    const char *name;
    void (*run)(void);
} formats[] = {
    {"conllu", fuzz_conllu},
    {"csv", fuzz_csv},
    {"edges", fuzz_edges},
    {"jsonl", fuzz_jsonl},
    {"lines", fuzz_lines},
    {"mtx", fuzz_mtx},
    {"newick", fuzz_newick},
    {"npy", fuzz_npy},
    {"npz", fuzz_npz},
    {"ptb", fuzz_ptb},
    {"safetensors", fuzz_safetensors},
};

/* ---- The driver ---- */

static void (*run_format)(void);
static long cpu_seconds;

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_FORMAT"), *seconds = getenv("FUZZ_SECONDS");
    scratch_path = getenv("FUZZ_SCRATCH");
    require(name && seconds && scratch_path, "run this through tools/fuzz");
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        if (strcmp(name, formats[i].name) == 0)
            run_format = formats[i].run;
    require(run_format, "fuzz/driver.c lists no such format");
    cpu_seconds = strtol(seconds, NULL, 10);
    input = memfd_create("input", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", input);
    tops_set_threads(1, &err);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    require(ftruncate(input, (off_t)size) == 0 && pwrite(input, bytes, size, 0) == (ssize_t)size,
            "cannot write the input");
    clock_t start = clock();
    run_format();
    clock_t end = clock();
    require(end - start < MAX_SECONDS_AN_INPUT * CLOCKS_PER_SEC, "the input took too long");
    require(tops_bytes_held() == 0, "a handle leaked");
    /* libFuzzer's own limit counts the time that other processes take. This signal ends its run. */
    if (end / CLOCKS_PER_SEC >= cpu_seconds)
        raise(SIGUSR1);
    return 0;
}
