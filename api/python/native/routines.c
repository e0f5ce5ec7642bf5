#include "api/python/native/routines.h"

#include <string.h>

static resla_status run_svd(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return svd_compute(c->ctx, m[0], m[1], m[2], m[3], NULL, &c->options);
}

static resla_status run_pinv(const routine_call *c)
{
    return svd_pinv(c->ctx, c->operands[0], c->operands[1], NULL, NULL, &c->options);
}

static resla_status run_pinv_hermitian(const routine_call *c)
{
    return svd_pinv_hermitian(c->ctx, c->operands[0], c->operands[1], NULL, NULL, &c->options);
}

static resla_status run_lstsq(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return svd_lstsq(c->ctx, m[0], m[1], m[2], m[3], m[4], NULL, m[5]->data, &c->options);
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

static resla_status run_eigh_svd(const routine_call *c)
{
    const resla_matrix *const *m = c->operands;
    return eigh_svd(c->ctx, m[0], m[1], m[2], m[3], NULL, &c->eigh);
}

static resla_status run_qr(const routine_call *c)
{
    return qr_compute(c->ctx, c->operands[0], c->operands[1], c->operands[2], NULL, NULL);
}

static const routine routines[] = {
    {"svd", run_svd, false},
    {"pinv", run_pinv, false},
    {"pinv_hermitian", run_pinv_hermitian, false},
    {"lstsq", run_lstsq, true},
    {"polar", run_polar, false},
    {"rotation", run_rotation, false},
    {"rebuild", run_rebuild, false},
    {"filter", run_filter, false},
    {"pca", run_pca, false},
    {"eigh", run_eigh, false},
    {"power", run_power, false},
    {"eigh_svd", run_eigh_svd, false},
    {"qr", run_qr, false},
};

const routine *routine_named(const char *name)
{
    for (size_t i = 0; i < sizeof routines / sizeof *routines; ++i)
        if (strcmp(routines[i].name, name) == 0)
            return &routines[i];
    return NULL;
}
