#include "host_fallback/svd/deliver.h"

#include "host_fallback/entries.h"
#include "host_fallback/outputs.h"
#include "host_fallback/packed.h"
#include "host_fallback/svd/signs.h"
#include <math.h>

resla_status deliver_factors(const svd_shape *shape, const tall_factors *found, const svd_operands *operands,
                             int64_t index)
{
    const resla_matrix *s = &found->s;
    const bool single = dtype_is_single(s->dtype), wide = shape->m < shape->n;
    /* LAPACK can return a negative zero. */
    for (int64_t i = 0; i < s->rows; i++)
        part_set(s->data, single, i, fabs(part_get(s->data, single, i)) / found->scale);

    const resla_matrix u = wide ? view_transposed(found->vh) : found->u,
                       vh = wide ? view_transposed(found->u) : found->vh;
    apply_sign_rule(shape, &u, &vh);
    output_copy(&operands->u, index, u);
    output_copy(&operands->s, index, *s);
    output_copy(&operands->vh, index, vh);
    return isfinite(packed_largest(s)) ? RESLA_OK : RESLA_ERROR_OVERFLOW;
}

svd_info deliver_failure(const svd_operands *operands, int64_t index, resla_status code)
{
    output_fill(&operands->u, index, NAN);
    output_fill(&operands->s, index, NAN);
    output_fill(&operands->vh, index, NAN);
    return (svd_info){code, 0, code == RESLA_ERROR_NOT_FINITE ? 0 : operands->s.rows, NAN};
}

svd_info deliver_empty(const svd_operands *operands, int64_t index)
{
    output_identity(&operands->u, index);
    output_identity(&operands->vh, index);
    return (svd_info){0};
}
