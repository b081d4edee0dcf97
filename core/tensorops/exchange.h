/* Sharing memory with other libraries, through DLPack and the Arrow C data interface. Include
 * <tensorops.h>, not this file. Either side may let go first, on any thread. */

/* Defined by dlpack.h and by Arrow's abi.h. */
struct DLManagedTensor;
struct DLManagedTensorVersioned;
struct ArrowSchema;
struct ArrowArray;
struct ArrowArrayStream;

/* ---- DLPack ---- */

/* On success the library owns `given`, and will call its deleter. Contiguous, aligned elements are
 * shared, and others copied. uint16 becomes int32; uint32 and uint64 become int64, if that holds
 * them. On a GPU, the device's stream must already wait for whatever writes the elements. */
tops_status tops_tensor_from_dlpack(struct DLManagedTensorVersioned *given, tops_tensor **out,
                                    tops_error *err);
tops_status tops_tensor_from_legacy_dlpack(struct DLManagedTensor *given, tops_tensor **out,
                                           tops_error *err);

/* These share the elements, but copy the offsets and ids of a structure. The legacy form cannot say
 * "read-only", and so copies all that is. On a GPU, follow them with tops_stream_precede. */
tops_status tops_tensor_to_dlpack(const tops_tensor *x, struct DLManagedTensorVersioned **out,
                                  tops_error *err);
tops_status tops_tensor_to_legacy_dlpack(const tops_tensor *x, struct DLManagedTensor **out,
                                         tops_error *err);

/* ---- The order of work on a GPU. A stream is a cudaStream_t. ---- */

/* The one stream on which the library queues a device's work. */
tops_status tops_stream_get(tops_device device, void **stream, tops_error *err);

/* Make the library's later work wait for what `other` holds now, and the reverse. Neither blocks.
 */
tops_status tops_stream_follow(tops_device device, void *other, tops_error *err);
tops_status tops_stream_precede(tops_device device, void *other, tops_error *err);

/* Shared GPU memory that has been let go is set aside, since queued work may still touch it. Call
 * this between exchanges to pass it on. It blocks only with `wait`, or once what was borrowed or
 * what was lent comes to a 64th of the device's memory or to 1,024 tensors. */
tops_status tops_exchange_settle(bool wait, tops_error *err);

/* ---- Arrow ---- */

/* An array or a table, in any number of chunks. */
typedef struct tops_arrow tops_arrow;

/* These move what they are given. A stream is read to its end, and is spent even by a failure. */
tops_status tops_arrow_from_array(struct ArrowSchema *schema, struct ArrowArray *array,
                                  tops_arrow **out, tops_error *err);
tops_status tops_arrow_from_stream(struct ArrowArrayStream *stream, tops_arrow **out,
                                   tops_error *err);

/* A struct is a table, with a column for each field. Any other type is one column. */
bool tops_arrow_is_table(const tops_arrow *source);
int64_t tops_arrow_width(const tops_arrow *source);

/* The column's value is read-only and the caller's to release; its name is borrowed. Values are
 * shared if they lie in one chunk. Nulls are an error. */
tops_status tops_arrow_column(const tops_arrow *source, int64_t position, tops_column *out,
                              tops_error *err);

/* The axes of a tensor after the first become fixed-size lists. A GPU's values are copied. */
tops_status tops_column_to_arrow(const tops_column *column, struct ArrowSchema *schema,
                                 struct ArrowArray *array, tops_error *err);
