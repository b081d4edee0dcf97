#include "io/table_column.h"

#include "io/number_text.h"
#include "primitives/numbers.h"

#include <stdlib.h>

void table_column_empty(table_column *c)
{
    slot_release(&c->result.tensor);
    slot_release(&c->result.strings);
    slot_release(&c->result.ragged);
    column_free(&c->numbers);
    text_column_free(&c->text);
    for (int level = 0; level < c->levels; level++)
        column_free(&c->lengths[level]);
}

void table_column_free(table_column *c)
{
    table_column_empty(c);
    free((char *)c->result.name.bytes);
}

void table_column_ask(table_column *c, int32_t type)
{
    c->asked = c->settled = true;
    c->content = type == TOPS_COLUMN_OF_STRINGS ? HOLDS_TEXT : HOLDS_NUMBERS;
    if (c->content == HOLDS_NUMBERS)
        c->dtype = (tops_dtype)type;
}

/* ---- Messages ---- */

static phrase name_of(const table_column *c)
{
    return text_phrase(c->result.name);
}

phrase table_column_option(const table_column *c, const char *type)
{
    phrase said;
    (void)snprintf(said.text, sizeof said.text, "dtypes = { [%.100s] = \"%.20s\" }",
                   name_of(c).text, type);
    return said;
}

tops_status table_column_refuse(const table_column *c, const char *found, tops_error *err)
{
    const char *expected = c->content == HOLDS_TEXT ? "text"
                           : c->levels > 0          ? "lists of numbers, all equally deep,"
                           : c->dtype == TOPS_BOOL && c->content == HOLDS_NUMBERS ? "true or false"
                                                                                  : "a number";
    return FAIL(TOPS_BAD_FILE,
                "expected %s in the column %s, found %s; to read it as text, pass %s", expected,
                name_of(c).text, found, table_column_option(c, "string").text);
}

static tops_status fail_long_id(const table_column *c, int64_t id, tops_error *err)
{
    return FAIL(TOPS_BAD_FILE,
                "the column %s has fractions or missing values, but also %" PRId64
                ", which is too long for float64; pass %s to keep every digit, or \"float64\" to "
                "round",
                name_of(c).text, id, table_column_option(c, "string").text);
}

static tops_status fail_to_hold(const table_column *c, tops_scalar value, tops_error *err)
{
    bool is_missing = isnan(scalar_real(value));
    return FAIL(TOPS_BAD_FILE, "the column %s is %s%s, which cannot hold %s; pass %s",
                name_of(c).text, tops_dtype_name(c->dtype),
                c->settled && !c->asked ? " in the chunks so far" : "",
                is_missing ? "a missing value" : scalar_phrase(value).text,
                table_column_option(c, "float64").text);
}

/* ---- Numbers ---- */

tops_status table_column_start_numbers(table_column *c, tops_dtype dtype, tops_error *err)
{
    int64_t blanks = table_column_texts(c);
    text_column_free(&c->text);
    c->content = HOLDS_NUMBERS;
    c->dtype = blanks > 0 ? TOPS_FLOAT64 : dtype;
    for (int64_t i = 0; i < blanks; i++)
        TRY(COLUMN_PUSH(&c->numbers, double, NAN));
    return TOPS_OK;
}

static tops_status turn_to_floats(table_column *c, tops_error *err)
{
    for (int64_t at = 0; at < c->numbers.size; at += sizeof(int64_t)) {
        int64_t integer;
        memcpy(&integer, c->numbers.data + at, sizeof integer);
        if (is_long(integer))
            return fail_long_id(c, integer, err);
        memcpy(c->numbers.data + at, &(double){(double)integer}, sizeof(double));
    }
    c->dtype = TOPS_FLOAT64;
    return TOPS_OK;
}

/* Gives false for a value out of the dtype's range, or that a float may have rounded on the way. */
static bool store_element(void *element, tops_dtype dtype, tops_scalar value)
{
    number_store(element, dtype, 0, value);
    return dtype_is_floating(dtype)
               ? isinf(scalar_real(value)) || !isinf(number_at(element, dtype, 0).real)
               : dtype_holds(dtype, value) && !may_be_long(value.real);
}

static tops_status store_checked(table_column *c, tops_scalar value, tops_error *err)
{
    int bytes = tops_dtype_bytes(c->dtype);
    TRY(column_reserve(&c->numbers, bytes, err));
    if (!store_element(c->numbers.data + c->numbers.size, c->dtype, value))
        return fail_to_hold(c, value, err);
    c->numbers.size += bytes;
    return TOPS_OK;
}

static tops_status add_integer(table_column *c, int64_t value, tops_error *err)
{
    if (is_long(value) && c->dtype != TOPS_INT64 && !c->asked)
        return fail_long_id(c, value, err);
    return store_checked(c, integer_scalar(value), err);
}

static tops_status add_real(table_column *c, double value, tops_error *err)
{
    if (c->dtype == TOPS_INT64 && !c->settled)
        TRY(turn_to_floats(c, err));
    return c->dtype == TOPS_FLOAT64 ? COLUMN_PUSH(&c->numbers, double, value)
                                    : store_checked(c, real_scalar(value), err);
}

tops_status table_column_add_number(table_column *c, tops_scalar value, tops_error *err)
{
    return value.kind == TOPS_SCALAR_INTEGER ? add_integer(c, value.integer, err)
                                             : add_real(c, value.real, err);
}

tops_status table_column_add_missing(table_column *c, tops_text spelling, tops_error *err)
{
    return c->content == HOLDS_NUMBERS ? add_real(c, NAN, err)
                                       : text_column_push(&c->text, spelling, err);
}

static tops_status fail_out_of_range(const table_column *c, tops_text text, tops_dtype dtype,
                                     tops_error *err)
{
    return FAIL(TOPS_BAD_FILE, "the column %s has %s, which is too large for %s; pass %s%s",
                name_of(c).text, text_phrase(text).text, tops_dtype_name(dtype),
                table_column_option(c, "string").text,
                dtype == TOPS_INT64 ? " to keep every digit, or \"float64\" to round" : "");
}

bool table_column_convert(const table_column *c, tops_text text, char point, void *element)
{
    int64_t integer = 0;
    double real = 0;
    if (!dtype_is_floating(c->dtype))
        return parse_integer(text, &integer) == NUMBER_OK &&
               store_element(element, c->dtype, integer_scalar(integer));
    if (parse_real(text, point, &real) != NUMBER_OK)
        return false;
    bool may_be_long_id =
        !c->asked && may_be_long(real) && parse_integer(text, &integer) != NUMBER_MALFORMED;
    return !may_be_long_id && store_element(element, c->dtype, real_scalar(real));
}

tops_status table_column_add_written(table_column *c, tops_text text, char point, bool *is_number,
                                     tops_error *err)
{
    if (c->content == HOLDS_BLANKS)
        TRY(table_column_start_numbers(c, TOPS_INT64, err));
    *is_number = true;
    int bytes = tops_dtype_bytes(c->dtype);
    TRY(column_reserve(&c->numbers, bytes, err));
    if (table_column_convert(c, text, point, c->numbers.data + c->numbers.size)) {
        c->numbers.size += bytes;
        return TOPS_OK;
    }

    int64_t integer = 0;
    number_outcome outcome = parse_integer(text, &integer);
    if (outcome == NUMBER_OK)
        return add_integer(c, integer, err);
    if (outcome == NUMBER_OUT_OF_RANGE)
        return fail_out_of_range(c, text, c->asked ? c->dtype : TOPS_INT64, err);
    double real = 0;
    outcome = parse_real(text, point, &real);
    if (outcome == NUMBER_OUT_OF_RANGE)
        return fail_out_of_range(c, text, TOPS_FLOAT64, err);
    *is_number = outcome == NUMBER_OK;
    return *is_number ? add_real(c, real, err) : TOPS_OK;
}

/* ---- The result ---- */

static tops_status finish_lists(table_column *c, const tops_tensor *values, tops_device device,
                                tops_error *err)
{
    tops_tensor *lengths[MAX_LIST_DEPTH] = {0};
    tops_status status = TOPS_OK;
    for (int level = 0; level < c->levels && status == TOPS_OK; level++)
        status = column_finish(&c->lengths[level], TOPS_INT64, device, &lengths[level], err);
    if (status == TOPS_OK)
        status =
            tops_ragged_from_lengths(values, (const tops_tensor *const *)lengths, c->levels,
                                     TOPS_INDEX_DEFAULT, (tops_ragged **)&c->result.ragged, err);
    for (int level = 0; level < c->levels; level++)
        tops_release(lengths[level]);
    return status;
}

tops_status table_column_finish(table_column *c, tops_device device, tops_error *err)
{
    if (c->content == HOLDS_BLANKS)
        TRY(table_column_start_numbers(c, TOPS_INT64, err));
    c->settled = true;
    if (c->content == HOLDS_TEXT)
        return text_column_finish(&c->text, (tops_strings **)&c->result.strings, err);
    OWNED tops_tensor *values = NULL;
    TRY(column_finish(&c->numbers, c->dtype, device, &values, err));
    return c->levels > 0 ? finish_lists(c, values, device, err) : GIVE(&c->result.tensor, values);
}
