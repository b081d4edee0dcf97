/* libFuzzer's target for every format: see tools/fuzz. A file may be refused, but it may not cause
 * a bad access, a leak or a long wait. */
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
static tops_error err;

/* ---- The formats. Each reads `path`, and has its seeds in fuzz/seeds/NAME. ---- */

static void fuzz_npy(void)
{
    HELD tops_tensor *numbers = NULL;
    HELD tops_strings *text = NULL;
    tops_load_npy(path, &options, &numbers, &text, &err);
}

static void fuzz_npz(void)
{
    HELD tops_bundle *bundle = NULL;
    zip_listed_members(input);
    if (tops_load_npz(path, &options, false, &bundle, &err) == TOPS_OK)
        tops_save_npz("/dev/null", tops_bundle_root(bundle), false, &err);
}

static void fuzz_ptb(void)
{
    HELD tops_forest *forest = NULL;
    HELD tops_strings *labels = NULL, *words = NULL;
    tops_load_ptb(path, &options, &forest, &labels, &words, &err);
}

static void fuzz_safetensors(void)
{
    HELD tops_bundle *bundle = NULL;
    if (tops_load_safetensors(path, &options, false, &bundle, &err) == TOPS_OK)
        tops_save_safetensors("/dev/null", tops_bundle_root(bundle), &err);
}

static const struct {
    const char *name;
    void (*run)(void);
} formats[] = {
    {"npy", fuzz_npy},
    {"npz", fuzz_npz},
    {"ptb", fuzz_ptb},
    {"safetensors", fuzz_safetensors},
};

/* ---- The driver ---- */

static void (*run_format)(void);
static long cpu_seconds;

static void require(bool holds, const char *complaint)
{
    if (!holds) {
        fprintf(stderr, "%s\n", complaint);
        abort();
    }
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_FORMAT"), *seconds = getenv("FUZZ_SECONDS");
    require(name && seconds, "run this through tools/fuzz");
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
