#include "elements.h"
#include "io/entry_lines.h"
#include "io/number_text.h"

tops_status values_to_write(const tops_tensor *values, tops_tensor **out, tops_error *err)
{
    OWNED tops_tensor *on_cpu = NULL;
    TRY(elements_on(values, processor_cpu(), &on_cpu, err));
    return elements_as(on_cpu, value_dtype(value_kind_for(values->dtype)), out, err);
}

tops_status entry_line_write(writer *out, const int64_t *ids, int id_count,
                             const tops_tensor *values, int64_t position, tops_error *err)
{
    char line[MAX_LINE_NUMBERS * (NUMBER_TEXT_BYTES + 1)], *at = line;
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
    return writer_bytes(out, line, at - line, err);
}
