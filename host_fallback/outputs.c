#include "host_fallback/outputs.h"

#include "host_fallback/entries.h"
#include "host_fallback/packed.h"

void output_copy(const resla_matrix *output, int64_t index, resla_matrix from)
{
    if (view_is_empty(output))
        return;
    const resla_matrix to = view_slice(*output, index, 1);
    from.rows = to.rows;
    from.cols = to.cols;
    packed_copy(&to, &from);
}

void output_fill(const resla_matrix *output, int64_t index, double value)
{
    union {
        float single[2];
        double twice[2];
    } element;
    resla_matrix constant = {
        .data = &element, .dtype = output->dtype, .rows = output->rows, .cols = output->cols, .batch = 1};
    entry_set(&constant, 0, 0, value, value);
    output_copy(output, index, constant);
}

void output_identity(const resla_matrix *output, int64_t index)
{
    if (view_is_empty(output))
        return;
    output_fill(output, index, 0);
    const resla_matrix to = view_slice(*output, index, 1);
    for (int64_t i = 0; i < to.rows; i++)
        entry_set(&to, i, i, 1, 0);
}
