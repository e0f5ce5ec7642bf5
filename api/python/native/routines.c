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
    {"pca", run_pca, false},
};

const routine *routine_named(const char *name)
{
    for (size_t i = 0; i < sizeof routines / sizeof *routines; ++i)
        if (strcmp(routines[i].name, name) == 0)
            return &routines[i];
    return NULL;
}
