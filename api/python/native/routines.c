#include "api/python/native/routines.h"

#include <string.h>

static resla_status run_svd(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return c->is_hermitian ? eigh_svd(c->ctx, m[0], m[1], m[2], m[3], NULL, &c->eigh)
                           : svd_compute(c->ctx, m[0], m[1], m[2], m[3], NULL, &c->options);
}

static resla_status run_truncated(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return svd_compute(c->ctx, m[0], m[1], m[2], m[3], m[4]->data, &c->options);
}

static resla_status run_lowrank(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    svd_options options = c->options;
    options.method = "randomized";
    return svd_compute(c->ctx, m[0], m[1], m[2], m[3], NULL, &options);
}

static resla_status run_pinv(const routine_call *c)
{
    return (c->is_hermitian ? svd_pinv_hermitian : svd_pinv)(c->ctx, c->operands[0], c->operands[1], NULL,
                                                             NULL, &c->options);
}

static resla_status run_lstsq(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return svd_lstsq(c->ctx, m[0], m[1], m[2], m[3]->cols ? m[3] : NULL, m[4], NULL, m[5]->data, &c->options);
}

static resla_status run_polar(const routine_call *c)
{
    return svd_polar(c->ctx, c->operands[0], c->operands[1], c->operands[2], NULL, &c->options);
}

static resla_status run_rotation(const routine_call *c)
{
    return svd_rotation(c->ctx, c->operands[0], c->operands[1], NULL, &c->options);
}

static resla_status run_rebuild(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return svd_rebuild(c->ctx, m[0], m[1], m[2], m[3], c->first, c->count, c->shrink);
}

static resla_status run_filter(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return svd_filter(c->ctx, m[0], m[1], c->first, c->count, c->shrink, NULL, &c->options);
}

/* The operands after the first are arrays in the order of svd_thresholds. An empty one leaves it to a number.
 */
enum { FIRST_THRESHOLD = 1, THRESHOLDS = 6, AFTER_THRESHOLDS = FIRST_THRESHOLD + THRESHOLDS };

static svd_thresholds thresholds_of(const routine_call *c)
{
    svd_thresholds t;
    svd_threshold *each[THRESHOLDS] = {&t.first,           &t.count,         &t.absolute_cutoff,
                                       &t.relative_cutoff, &t.max_discarded, &t.shrink};
    svd_thresholds_init(&t);
    t.flags = c->marchenko_pastur ? SVD_MARCHENKO_PASTUR : 0;
    t.first = svd_constant((double)c->first);
    t.count = svd_constant((double)c->count);
    t.shrink = svd_constant(c->shrink);
    for (int i = 0; i < THRESHOLDS; ++i) {
        const resla_matrix *v = c->operands[FIRST_THRESHOLD + i];
        const bool is_integer = c->is_integer[FIRST_THRESHOLD + i];
        const svd_threshold_type narrow = is_integer ? SVD_INT32 : SVD_FLOAT,
                                 wide = is_integer ? SVD_INT64 : SVD_DOUBLE;
        if (v->rows > 0)
            *each[i] = (svd_threshold){v->dtype == RESLA_F32 ? narrow : wide, v->data, v->batch,
                                       .stride = v->batch_stride};
    }
    return t;
}

static resla_status run_filter_each(const routine_call *c)
{
    const resla_matrix *const *m = c->operands + AFTER_THRESHOLDS;
    const svd_thresholds thresholds = thresholds_of(c);
    return svd_filter_each(c->ctx, c->operands[0], m[0], m[1], m[2], &thresholds, m[3] ? m[3]->data : NULL,
                           &c->options);
}

static resla_status run_truncated_each(const routine_call *c)
{
    const resla_matrix *const *m = c->operands + AFTER_THRESHOLDS;
    const svd_thresholds thresholds = thresholds_of(c);
    return svd_truncate(c->ctx, c->operands[0], m[0], m[1], m[2], m[3], &thresholds, m[4]->data, &c->options);
}

static resla_status run_pca(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return svd_pca(c->ctx, m[0], m[1], m[2], m[3], m[4], m[5], NULL, &c->options);
}

static resla_status run_eigh(const routine_call *c)
{
    return eigh_compute(c->ctx, c->operands[0], c->operands[1], c->operands[2], NULL, &c->eigh);
}

static resla_status run_power(const routine_call *c)
{
    return eigh_power(c->ctx, c->operands[0], c->operands[1], c->exponent, NULL, &c->eigh);
}

static resla_status run_qr(const routine_call *c)
{
    qr_options options;
    qr_options_init(&options);
    options.method = c->options.method;
    return qr_compute(c->ctx, c->operands[0], c->operands[1], c->operands[2], NULL, &options);
}

static const routine routines[] = {
    {"svd", run_svd, false},
    {"svd_truncated", run_truncated, true},
    {"svd_lowrank", run_lowrank, false},
    {"eigh", run_eigh, false},
    {"eigh_power", run_power, false},
    {"qr", run_qr, false},
    {"pinv", run_pinv, false},
    {"lstsq", run_lstsq, true},
    {"polar", run_polar, false},
    {"nearest_rotation", run_rotation, false},
    {"svd_rebuild", run_rebuild, false},
    {"svd_filter", run_filter, false},
    {"svd_filter_each", run_filter_each, true},
    {"svd_truncated_each", run_truncated_each, true},
    {"pca", run_pca, false},
};

const routine *routine_named(const char *name)
{
    for (size_t i = 0; i < sizeof routines / sizeof *routines; ++i)
        if (strcmp(routines[i].name, name) == 0)
            return &routines[i];
    return NULL;
}
