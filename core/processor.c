#include "processor.h"

#include "words.h"

#include "cpu/cpu.h"
#include "object.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { MAX_THREADS = 1024 };

/* Asking the system what it can spare costs little beside writing so many bytes. */
enum { LEAST_CHECKED_BYTES = 64 << 20 };

static processor cpu = {.backend = &cpu_backend, .id = TOPS_CPU, .name = "cpu"};
static char cuda_library[PATH_MAX];

static struct {
    pthread_mutex_t lock;
    const backend_table *backend;
    int count;
    processor devices[MAX_CUDA_DEVICES];
    _Atomic uint64_t opened; /* a bit a device */
} cuda = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* The CUDA library lies beside this one. Its path is settled now, before anyone changes folder. */
__attribute__((constructor)) static void start(void)
{
    tops_error unused;
    (void)cpu_backend.open(&cpu, &unused);

    Dl_info self;
    char folder[PATH_MAX - sizeof "/libtensorops_cuda.so"] = ".", resolved[PATH_MAX];
    if (dladdr(&cpu, &self) && realpath(self.dli_fname, resolved))
        (void)snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(resolved, '/') - resolved),
                       resolved);
    (void)snprintf(cuda_library, sizeof cuda_library, "%s/libtensorops_cuda.so", folder);
}

processor *processor_cpu(void)
{
    return &cpu;
}

static tops_status load_cuda(tops_error *err)
{
    if (cuda.backend)
        return TOPS_OK;
    if (access(cuda_library, F_OK) != 0)
        return FAIL(TOPS_NO_DEVICE, "cuda is not available: tensorops was built without the CUDA "
                                    "toolkit; install the toolkit, then tensorops again");
    void *library = dlopen(cuda_library, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    const backend_table *backend = library ? dlsym(library, "tops_cuda_backend") : NULL;
    if (!backend)
        return FAIL(TOPS_NO_DEVICE, "cuda is not available: %s", dlerror());
    if (backend->version != BACKEND_VERSION)
        return FAIL(TOPS_NO_DEVICE, "cuda is not available: libtensorops_cuda.so is from another "
                                    "version of tensorops; install tensorops again");
    TRY(backend->count_devices(&cuda.count, err));
    cuda.count = (int)least(cuda.count, MAX_CUDA_DEVICES);
    cuda.backend = backend;
    return TOPS_OK;
}

static bool is_open(tops_device device)
{
    return device < MAX_CUDA_DEVICES && (atomic_load(&cuda.opened) >> device & 1);
}

static tops_status open_cuda(tops_device device, tops_error *err)
{
    TRY(load_cuda(err));
    if (device >= cuda.count)
        return FAIL(TOPS_NO_DEVICE, "there is no cuda:%d; this machine has %s", device,
                    COUNTED(cuda.count, "CUDA device"));
    if (is_open(device))
        return TOPS_OK;
    processor *on = &cuda.devices[device];
    *on = (processor){
        .backend = cuda.backend, .id = device, .name = "cuda", .copy_on_host = copy_in_parallel};
    if (device > 0)
        (void)snprintf(on->name, sizeof on->name, "cuda:%d", device);
    TRY(on->backend->open(on, err));
    atomic_fetch_or(&cuda.opened, (uint64_t)1 << device);
    return TOPS_OK;
}

tops_status processor_get(tops_device device, processor **out, tops_error *err)
{
    REQUIRE(device >= TOPS_CPU, "%d is not a device", device);
    if (device != TOPS_CPU && !is_open(device)) {
        pthread_mutex_lock(&cuda.lock);
        tops_status status = open_cuda(device, err);
        pthread_mutex_unlock(&cuda.lock);
        TRY(status);
    }
    *out = device == TOPS_CPU ? &cpu : &cuda.devices[device];
    return TOPS_OK;
}

tops_status tops_cuda_device_count(int *count, tops_error *err)
{
    pthread_mutex_lock(&cuda.lock);
    tops_status status = load_cuda(err);
    pthread_mutex_unlock(&cuda.lock);
    TRY(status);
    *count = cuda.count;
    return TOPS_OK;
}

tops_status tops_device_description(tops_device device, const char **text, tops_error *err)
{
    processor *on;
    TRY(processor_get(device, &on, err));
    *text = on->description;
    return TOPS_OK;
}

tops_status tops_synchronize(tops_error *err)
{
    for (uint64_t left = atomic_load(&cuda.opened); left; left &= left - 1)
        TRY(cuda.backend->synchronize(&cuda.devices[__builtin_ctzll(left)], err));
    return TOPS_OK;
}

int tops_threads(void)
{
    return cpu_threads();
}

tops_status tops_set_threads(int count, tops_error *err)
{
    REQUIRE(count >= 1 && count <= MAX_THREADS, "the thread count must be from 1 to %d, got %d",
            MAX_THREADS, count);
    cpu_set_threads(count);
    return TOPS_OK;
}

/* The kernel's estimate of what a process could still take, swap included; NONE if it has none. */
static int64_t available_bytes(void)
{
    FILE *facts = fopen("/proc/meminfo", "re");
    if (!facts)
        return NONE;
    int64_t memory = NONE, swap = 0;
    for (char line[128]; fgets(line, sizeof line, facts);) {
        int64_t bytes = strtoll(line + strcspn(line, " "), NULL, 10) * 1024;
        if (strstr(line, "MemAvailable:") == line)
            memory = bytes;
        else if (strstr(line, "SwapFree:") == line)
            swap = bytes;
    }
    (void)fclose(facts);
    return memory == NONE ? NONE : memory + swap;
}

tops_status processor_check_available(const processor *on, int64_t bytes, tops_error *err)
{
    if (on != &cpu || bytes < LEAST_CHECKED_BYTES || bytes <= cpu.backend->cached_bytes(&cpu))
        return TOPS_OK;
    int64_t available = available_bytes();
    if (available == NONE || bytes <= available)
        return TOPS_OK;
    return FAIL(TOPS_OUT_OF_MEMORY,
                "out of memory on cpu: asked for %" PRId64 " bytes, but the system has %" PRId64
                " to spare",
                bytes, available);
}

static int64_t bytes_used(const processor *on)
{
    return __atomic_load_n(&on->used, __ATOMIC_RELAXED);
}

tops_status tops_device_memory(tops_device device, tops_memory *memory, tops_error *err)
{
    processor *on;
    TRY(processor_get(device, &on, err));
    *memory = (tops_memory){.used = bytes_used(on),
                            .peak = __atomic_load_n(&on->peak, __ATOMIC_RELAXED),
                            .cached = on->backend->cached_bytes(on)};
    return TOPS_OK;
}

int64_t tops_bytes_held(void)
{
    int64_t bytes = object_bytes_held() + bytes_used(&cpu);
    for (uint64_t left = atomic_load(&cuda.opened); left; left &= left - 1)
        bytes += bytes_used(&cuda.devices[__builtin_ctzll(left)]);
    return bytes;
}
