/* Errors, ownership, dtypes and devices. Include <tensorops.h>, not this file. */

typedef enum {
    TOPS_OK,
    TOPS_BAD_ARGUMENT,
    TOPS_OUT_OF_MEMORY, /* release something, and the same call may succeed */
    TOPS_NO_DEVICE,
    TOPS_DEVICE_FAILURE,
    TOPS_BAD_FILE,
    TOPS_IO_FAILURE,
} tops_status;

typedef struct {
    char message[1024];
} tops_error;

/* The library's version, as "major.minor.patch". */
const char *tops_version(void);

/* Add and drop a reference to a handle of any type. Both accept NULL. */
void *tops_retain(const void *handle);
void tops_release(const void *handle);

typedef enum {
    TOPS_BOOL,
    TOPS_INT8,
    TOPS_UINT8,
    TOPS_INT16,
    TOPS_INT32,
    TOPS_INT64,
    TOPS_FLOAT16,
    TOPS_BFLOAT16,
    TOPS_FLOAT32,
    TOPS_FLOAT64,
    TOPS_COMPLEX64,
    TOPS_COMPLEX128,
} tops_dtype;

/* NULL and 0 for a number that is no dtype. */
const char *tops_dtype_name(tops_dtype dtype);
int tops_dtype_bytes(tops_dtype dtype);

/* The dtype of the offsets and ids that a structure stores. */
typedef enum {
    TOPS_INDEX_DEFAULT, /* int32 while they fit; between sparse formats, that of the input */
    TOPS_INDEX_INT32,
    TOPS_INDEX_INT64,
} tops_index_dtype;

typedef enum { TOPS_SCALAR_INTEGER, TOPS_SCALAR_REAL, TOPS_SCALAR_COMPLEX } tops_scalar_kind;

/* One number; all zeros is 0. Storing it in a dtype rounds if the dtype is floating, and otherwise
 * fails unless the dtype holds it exactly. */
typedef struct {
    tops_scalar_kind kind;
    int64_t integer;
    double real, imag;
} tops_scalar;

/* TOPS_CPU, or the ordinal of a CUDA device. */
typedef int32_t tops_device;
enum { TOPS_CPU = -1 };

/* Loads CUDA on first use. Fails with TOPS_NO_DEVICE, and the reason, if there is no device. */
tops_status tops_cuda_device_count(int *count, tops_error *err);

/* The processor's vector instructions or the card's model. The text lives as long as the process.
 */
tops_status tops_device_description(tops_device device, const char **text, tops_error *err);

/* Waits for every device that has been used. */
tops_status tops_synchronize(tops_error *err);

int tops_threads(void);
tops_status tops_set_threads(int count, tops_error *err);

/* Hears how far a load, a save or tops_tdm_build has come. Where `total` is -1, `done` counts
 * bytes. It is called on the thread that asked for the work, and must not call the library. */
typedef void (*tops_progress_watcher)(void *context, int64_t done, int64_t total);

/* Sets the calling thread's watcher, or none for NULL. It hears nothing for the next half second,
 * and then at most ten times a second. */
void tops_watch_progress(tops_progress_watcher watcher, void *context);

typedef struct {
    int64_t used, peak, cached;
} tops_memory;

tops_status tops_device_memory(tops_device device, tops_memory *memory, tops_error *err);

/* The bytes held by all live handles on all devices: cheap, for driving a garbage collector. */
int64_t tops_bytes_held(void);
