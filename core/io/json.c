#include "io/json.h"

static tops_status check_memory(bool enough, tops_error *err)
{
    return enough ? TOPS_OK : FAIL(TOPS_OUT_OF_MEMORY, "out of memory on cpu, for JSON");
}

tops_status json_put(json_t *map, const char *key, json_t *value, tops_error *err)
{
    return check_memory(json_object_set_new_nocheck(map, key, value) == 0, err);
}

tops_status json_push(json_t *list, json_t *value, tops_error *err)
{
    return check_memory(json_array_append_new(list, value) == 0, err);
}

tops_status json_give(json_t **out, json_t *value, tops_error *err)
{
    *out = value;
    return check_memory(value != NULL, err);
}

/* Short of memory, Jansson's parser blames the text, or drops characters and says nothing. So its
 * allocator, whichever the program has chosen, is watched, and a parse that has been refused once
 * gets no more: it would go on to decode a damaged string. */
static json_malloc_t chosen_malloc;
static _Thread_local bool is_parsing, has_run_out;

static void *watched_malloc(size_t bytes)
{
    if (!is_parsing)
        return chosen_malloc(bytes);
    void *memory = has_run_out ? NULL : chosen_malloc(bytes);
    has_run_out = !memory;
    return memory;
}

__attribute__((constructor)) static void start(void)
{
    json_free_t chosen_free;
    json_get_alloc_funcs(&chosen_malloc, &chosen_free);
    json_set_alloc_funcs(watched_malloc, chosen_free);
}

tops_status json_try_parse(tops_text text, json_t **out, json_error_t *fault, tops_error *err)
{
    is_parsing = true;
    has_run_out = false;
    json_auto_t *value = json_loadb(
        text.bytes, text.size, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES | JSON_ALLOW_NUL, fault);
    is_parsing = false;
    TRY(check_memory(!has_run_out, err));
    *out = json_incref(value);
    return TOPS_OK;
}

tops_status json_parse(tops_text text, const char *what, json_t **out, tops_error *err)
{
    json_error_t fault;
    TRY(json_try_parse(text, out, &fault, err));
    EXPECT(*out, "expected JSON in %s, but after %d bytes of it: %s", what, fault.position,
           path_phrase(fault.text).text);
    return TOPS_OK;
}

/* Jansson overlooks a failure to write an object's key, so a failure has to last. */
typedef struct {
    column *text;
    bool has_failed;
} printing;

static int append(const char *bytes, size_t size, void *context)
{
    printing *to = context;
    to->has_failed |= column_append(to->text, bytes, (int64_t)size, &(tops_error){0}) != TOPS_OK;
    return to->has_failed ? -1 : 0;
}

static bool print_with(size_t flags, const json_t *value, column *text)
{
    flags |= JSON_COMPACT | JSON_ENCODE_ANY;
    return json_dump_callback(value, append, &(printing){text, false}, flags) == 0;
}

tops_status json_print(const json_t *value, column *text, tops_error *err)
{
    return check_memory(print_with(0, value, text), err);
}

json_t *json_from_sizes(const int64_t *sizes, int count)
{
    json_auto_t *list = json_array();
    for (int i = 0; i < count; i++)
        if (json_array_append_new(list, json_integer(sizes[i])) != 0)
            return NULL;
    return json_incref(list);
}

tops_status json_to_sizes(const json_t *list, const char *what, int most, int64_t *sizes,
                          int *count, tops_error *err)
{
    EXPECT(json_is_array(list) && json_array_size(list) <= (size_t)most,
           "expected %s to be a list of at most %d numbers, found %s", what, most,
           json_phrase(list).text);
    *count = (int)json_array_size(list);
    for (int i = 0; i < *count; i++) {
        const json_t *size = json_array_get(list, i);
        sizes[i] = json_integer_value(size);
        EXPECT(json_is_integer(size) && sizes[i] >= 0,
               "expected whole numbers from 0 up in %s, found %s", what, json_phrase(size).text);
    }
    return TOPS_OK;
}

phrase json_phrase(const json_t *value)
{
    enum { SHOWN = 60 };
    phrase said = {"nothing"};
    GROWING column text = {0};
    /* Only DEL is left unescaped, and that does nothing to a terminal. */
    if (value && print_with(JSON_ENSURE_ASCII, value, &text))
        (void)snprintf(said.text, sizeof said.text, "%.*s%s", (int)least(text.size, SHOWN),
                       text.data, text.size > SHOWN ? "..." : "");
    return said;
}
