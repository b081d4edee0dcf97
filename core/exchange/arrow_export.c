/* A column as an Arrow array, built from the values outward. */
#include "exchange/arrow_layout.h"
#include "exchange/loan.h"

#include "ops/ragged.h"
#include "text/strings.h"

typedef struct {
    object header;
    char format[24];
    arrow_schema child, *children[1];
} schema_parts;

typedef struct {
    object header;
    const tops_tensor *held[2];
    const void *buffers[3];
    arrow_array child, *children[1];
} array_parts;

/* What has been built so far, which is nothing while it is all zeros. */
typedef struct {
    arrow_schema schema;
    arrow_array array;
} built;

static void schema_release(arrow_schema *schema)
{
    tops_release(schema->release ? schema->context : NULL);
    schema->release = NULL;
}

static void array_release(arrow_array *array)
{
    tops_release(array->release ? array->context : NULL);
    array->release = NULL;
}

static void schema_parts_clear(void *self)
{
    schema_release(&((schema_parts *)self)->child);
}

static void array_parts_clear(void *self)
{
    array_parts *parts = self;
    array_release(&parts->child);
    tops_release(parts->held[0]);
    tops_release(parts->held[1]);
}

/* Puts an array with up to two buffers around what has been built. */
static tops_status wrap(built *so_far, const char *format, int64_t length, const tops_tensor *first,
                        const tops_tensor *second, tops_error *err)
{
    OWNED schema_parts *type = NULL;
    OWNED array_parts *data = NULL;
    TRY(object_new(sizeof *type, schema_parts_clear, &type, err));
    TRY(object_new(sizeof *data, array_parts_clear, &data, err));
    const tops_tensor *given[] = {first, second};
    int buffers = 0;
    for (; buffers < 2 && given[buffers]; buffers++) {
        OWNED tops_tensor *on_cpu = NULL, *offered = NULL;
        TRY(elements_on(given[buffers], processor_cpu(), &on_cpu, err));
        TRY(loan_offer(on_cpu, true, &offered, err));
        data->buffers[1 + buffers] = offered->data;
        data->held[buffers] = MOVE(offered);
    }

    int children = so_far->array.release ? 1 : 0;
    (void)snprintf(type->format, sizeof type->format, "%s", format);
    type->child = so_far->schema;
    type->child.name = "item";
    type->children[0] = &type->child;
    data->child = so_far->array;
    data->children[0] = &data->child;
    so_far->schema = (arrow_schema){.format = type->format,
                                    .name = "",
                                    .flags = ARROW_NULLABLE,
                                    .child_count = children,
                                    .children = type->children,
                                    .release = schema_release,
                                    .context = tops_retain(type)};
    so_far->array = (arrow_array){.length = length,
                                  .buffer_count = 1 + buffers,
                                  .child_count = children,
                                  .buffers = data->buffers,
                                  .children = data->children,
                                  .release = array_release,
                                  .context = tops_retain(data)};
    return TOPS_OK;
}

static tops_status pack_bits(const tops_tensor *x, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *flags = NULL;
    TRY(elements_on(x, processor_cpu(), &flags, err));
    TRY(elements_full(flags->on, TOPS_UINT8, SHAPE((x->count + 7) / 8), integer_scalar(0), out,
                      err));
    unsigned char *bits = (unsigned char *)(*out)->data;
    for (int64_t i = 0; i < x->count; i++)
        bits[i / 8] |= (flags->data[i] != 0) << (i % 8);
    return TOPS_OK;
}

static tops_status build_tensor(built *so_far, const tops_tensor *x, tops_error *err)
{
    const char *format = arrow_format(x->dtype);
    REQUIRE(format, "Arrow has no %s; convert it with :astype()", tops_dtype_name(x->dtype));
    TRY(tensor_check_rows(x, "an Arrow column", err));
    OWNED tops_tensor *bits = NULL;
    if (x->dtype == TOPS_BOOL)
        TRY(pack_bits(x, &bits, err));
    TRY(wrap(so_far, format, x->count, bits ? bits : x, NULL, err));
    for (int axis = x->shape.ndim - 1; axis > 0; axis--) {
        char list[24];
        REQUIRE(x->shape.sizes[axis] <= INT32_MAX, "Arrow's fixed-size lists cannot hold %s",
                tensor_phrase(x).text);
        (void)snprintf(list, sizeof list, "+w:%" PRId64, x->shape.sizes[axis]);
        TRY(wrap(so_far, list, shape_product(&x->shape, 0, axis), NULL, NULL, err));
    }
    return TOPS_OK;
}

static tops_status build_ragged(built *so_far, const tops_ragged *r, tops_error *err)
{
    TRY(build_tensor(so_far, r->values, err));
    for (int level = r->levels - 1; level >= 0; level--) {
        const offsets *o = r->level[level];
        TRY(wrap(so_far, o->bounds->dtype == TOPS_INT64 ? "+L" : "+l", o->count, o->bounds, NULL,
                 err));
    }
    return TOPS_OK;
}

static tops_status build_strings(built *so_far, const tops_strings *s, tops_error *err)
{
    OWNED tops_tensor *bounds = NULL;
    tops_dtype dtype = dtype_for_ids(s->bytes->count);
    TRY(elements_convert(s->offsets, dtype, &bounds, err));
    return wrap(so_far, dtype == TOPS_INT64 ? "U" : "u", s->count, bounds, s->bytes, err);
}

tops_status tops_column_to_arrow(const tops_column *column, arrow_schema *schema,
                                 arrow_array *array, tops_error *err)
{
    REQUIRE(column->tensor || column->strings || column->ragged, "the column has no value");
    built whole = {0};
    tops_status status = column->tensor    ? build_tensor(&whole, column->tensor, err)
                         : column->strings ? build_strings(&whole, column->strings, err)
                                           : build_ragged(&whole, column->ragged, err);
    if (status == TOPS_OK) {
        *schema = whole.schema;
        *array = whole.array;
    } else {
        schema_release(&whole.schema);
        array_release(&whole.array);
    }
    return status;
}
