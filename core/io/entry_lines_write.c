/* Threads spell pieces of lines side by side, which are then written in turn. */
#include "cpu/work.h"
#include "elements.h"
#include "io/entry_lines.h"

enum { PIECES = 32, PIECE_ENTRIES = 2048 };

tops_status values_to_write(const tops_tensor *values, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *on_cpu = NULL;
    TRY(elements_on(values, processor_cpu(), &on_cpu, err));
    return elements_as(on_cpu, value_dtype(value_kind_for(values->dtype)), out, err);
}

char *entry_line_spell(char *at, const int64_t *ids, int id_count, const tops_tensor *values,
                       int64_t position)
{
    for (int axis = 0; axis < id_count; axis++) {
        at = format_integer(at, ids[axis]);
        *at++ = ' ';
    }
    int parts = values ? dtype_components(values->dtype) : 0;
    for (int part = 0; part < parts; part++) {
        at = format_element(at, values->data, dtype_component(values->dtype),
                            position * parts + part);
        *at++ = ' ';
    }
    at[-1] = '\n';
    return at;
}

typedef struct {
    entry_speller *spell;
    const void *context;
    int64_t first_entry;
    char *room; /* ENTRY_LINE_BYTES an entry */
    tops_text *pieces;
} spelling;

static void spell_tile(const void *context, tile part)
{
    const spelling *job = context;
    char *start = job->room + part.rows.begin * ENTRY_LINE_BYTES, *at = start;
    for (int64_t i = part.rows.begin; i < part.rows.end; i++)
        at = job->spell(job->context, job->first_entry + i, at);
    job->pieces[part.rows.begin / PIECE_ENTRIES] = text_between(start, at);
}

tops_status entry_lines_write(writer *out, int64_t entries, entry_speller *spell,
                              const void *context, tops_error *err)
{
    GROWING column room = {0};
    tops_text pieces[PIECES] = {0};
    int64_t batch = least(entries, PIECES * PIECE_ENTRIES);
    TRY(column_reserve(&room, batch * ENTRY_LINE_BYTES, err));
    for (int64_t first = 0; first < entries; first += batch) {
        int64_t count = least(batch, entries - first);
        spelling job = {spell, context, first, room.data, pieces};
        run_tiles(tile_every(count, PIECE_ENTRIES, ENTRY_LINE_BYTES), spell_tile, &job);
        for (int64_t i = 0; i < divide_up(count, PIECE_ENTRIES); i++)
            TRY(writer_bytes(out, pieces[i].bytes, pieces[i].size, err));
    }
    return TOPS_OK;
}
