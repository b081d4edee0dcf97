/* Makes a loaded libtensorops.so run out of memory on demand, with no help from the library.
 *
 * A device's allocations pass through its table of primitives, which is swapped for a copy. The
 * core's own calls of malloc pass through its table of imports, which is rewritten. */
#include "tensor.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MOST_BLOCKS = 1 << 16 };

static atomic_llong asked;
static int64_t first_refused = INT64_MAX, last_refused;

/* Refuses the requests from `first` to `last`, counting from 1 as of now. */
void failing_refuse(int64_t first, int64_t last)
{
    asked = 0;
    first_refused = first;
    last_refused = last;
}

/* Ends the refusals, and gives how many requests there were. */
int64_t failing_stop(void)
{
    first_refused = INT64_MAX;
    return asked;
}

/* What a device asks of malloc for one request is no request of its own. */
static _Thread_local bool is_in_device;

static bool is_refused(void)
{
    if (is_in_device)
        return false;
    int64_t number = ++asked;
    return number >= first_refused && number <= last_refused;
}

/* Devices */

typedef struct {
    backend_table table;
    const backend_table *real;
} failing_backend;

static void *failing_allocate(processor *on, int64_t bytes)
{
    if (is_refused())
        return NULL;
    is_in_device = true;
    void *memory = ((const failing_backend *)on->backend)->real->allocate(on, bytes);
    is_in_device = false;
    return memory;
}

/* Takes over the device that holds x. Call it once for the CPU, and at most once for a GPU. */
void failing_take_device(const tops_tensor *x)
{
    static failing_backend backends[2];
    failing_backend *backend = &backends[x->on->id != TOPS_CPU];
    *backend = (failing_backend){.table = *x->on->backend, .real = x->on->backend};
    backend->table.allocate = failing_allocate;
    x->on->backend = &backend->table;
}

/* The heap */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t blocks[MOST_BLOCKS];
static int block_count;

/* How many blocks from malloc the core holds. */
int failing_blocks(void)
{
    return block_count;
}

static void note(uintptr_t freed, uintptr_t taken)
{
    pthread_mutex_lock(&lock);
    for (int i = block_count - 1; freed && i >= 0; i--) {
        if (blocks[i] == freed) {
            blocks[i] = blocks[--block_count];
            break;
        }
    }
    if (taken && block_count < MOST_BLOCKS)
        blocks[block_count++] = taken;
    pthread_mutex_unlock(&lock);
}

static void *failing_realloc(void *old, size_t bytes)
{
    if (is_refused())
        return NULL;
    note((uintptr_t)old, 0);
    void *memory = realloc(old, bytes);
    note(0, (uintptr_t)memory);
    return memory;
}

static void *failing_malloc(size_t bytes)
{
    return failing_realloc(NULL, bytes);
}

static void failing_free(void *memory)
{
    note((uintptr_t)memory, 0);
    free(memory);
}

/* Takes over Jansson's heap, and says if it could. Call it before the core is loaded. */
bool failing_take_json(void)
{
    void *jansson = dlopen("libjansson.so.4", RTLD_NOW);
    void (*choose)(void *(*)(size_t), void (*)(void *)) =
        jansson ? dlsym(jansson, "json_set_alloc_funcs") : NULL;
    if (choose)
        choose(failing_malloc, failing_free);
    return choose != NULL;
}

static void *stand_in_for(const char *name)
{
    if (strcmp(name, "malloc") == 0)
        return failing_malloc;
    if (strcmp(name, "realloc") == 0)
        return failing_realloc;
    return strcmp(name, "free") == 0 ? failing_free : NULL;
}

// NOLINTBEGIN(performance-no-int-to-ptr): ELF gives addresses as integers
static int rewrite_imports(const struct link_map *library, const uintptr_t *tags, int list,
                           int size)
{
    const ElfW(Rela) *imports = (const ElfW(Rela) *)tags[list];
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)tags[DT_SYMTAB];
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    int count = 0;
    for (size_t i = 0; i < tags[size] / sizeof *imports; i++) {
        const char *names = (const char *)tags[DT_STRTAB];
        void *stand_in = stand_in_for(names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name);
        uintptr_t slot = library->l_addr + imports[i].r_offset;
        if (stand_in && mprotect((void *)(slot - slot % page), page, PROT_READ | PROT_WRITE) == 0) {
            *(void **)slot = stand_in;
            count++;
        }
    }
    return count;
}
// NOLINTEND(performance-no-int-to-ptr)

/* Takes over the heap of the library at that path, and gives how many imports it rewrote. */
int failing_take_heap(const char *path)
{
    struct link_map *library;
    void *handle = dlopen(path, RTLD_NOW | RTLD_NOLOAD);
    if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, (void *)&library) != 0)
        return 0;
    uintptr_t tags[DT_NUM] = {0};
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            tags[entry->d_tag] = entry->d_un.d_ptr;
    return rewrite_imports(library, tags, DT_JMPREL, DT_PLTRELSZ) +
           rewrite_imports(library, tags, DT_RELA, DT_RELASZ);
}
