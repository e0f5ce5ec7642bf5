#include "api/linalg/threshold_check.h"

#include "api/linalg/composites.h"
#include "api/options.h"

#include <inttypes.h>

/* The constant of an array or of a threshold that is unset. The second tells them apart in a plan. */
static const double unset = -1, from_array = -2;

svd_threshold svd_constant(double value)
{
    return (svd_threshold){SVD_CONSTANT, .value = value};
}

svd_threshold svd_array(const void *data, svd_threshold_type type, int64_t length)
{
    return (svd_threshold){type, .data = data, .length = length, .stride = 1};
}

static bool is_integer(const svd_threshold *t)
{
    return t->type == SVD_INT32 || t->type == SVD_INT64;
}

static bool is_array(const svd_threshold *t)
{
    return t->type >= SVD_FLOAT;
}

static resla_status check_constant(double value, int which, const char *name, message *error)
{
    if (isnan(value))
        return REFUSE("%s.value is NaN", name);
    if (which <= THRESHOLD_COUNT && value != floor(value))
        return REFUSE("%s.value is %g; it must be a whole number", name, value);
    if (value < 0 && (which == THRESHOLD_FIRST || which == THRESHOLD_SHRINK))
        return REFUSE("%s.value is %g; it must be zero or more", name, value);
    return RESLA_OK;
}

static resla_status check_threshold(const problem *p, int which, const svd_threshold *t)
{
    message *error = p->on.gpu->error;
    const char *name = p->op->names[EACH_THRESHOLDS + which];
    const int64_t batch = problem_matrix(p, 0).batch;
    if ((unsigned)t->type > SVD_INT64)
        return REFUSE("%s.type is %d, which is no type", name, (int)t->type);
    if (t->type == SVD_UNSET && (t->data || t->value != 0))
        return REFUSE("%s.type is SVD_UNSET, but it has %s", name, t->data ? "data" : "a value");
    if (t->type == SVD_CONSTANT)
        return check_constant(t->value, which, name, error);
    if (is_array(t) && which <= THRESHOLD_COUNT && !is_integer(t))
        return REFUSE("%s.type must be SVD_INT32 or SVD_INT64 for an array", name);
    if (is_array(t) && t->length != batch)
        return REFUSE("%s.length is %" PRId64 ", but a.batch is %" PRId64, name, t->length, batch);
    return RESLA_OK;
}

/* Integers travel as the floating type of their size. */
static resla_matrix view_of(const svd_threshold *t, int64_t batch)
{
    resla_matrix v = resla_colmajor(NULL, RESLA_F32, 0, 0, batch);
    if (is_array(t)) {
        v = resla_colmajor(t->data, t->type == SVD_FLOAT || t->type == SVD_INT32 ? RESLA_F32 : RESLA_F64, 1,
                           1, batch);
        v.batch_stride = t->stride;
    }
    return v;
}

resla_status thresholds_read(threshold_rules *rules, problem *p, const svd_thresholds *given)
{
    svd_thresholds all;
    TRY(options_read_thresholds(&all, given, p->on.gpu->error));
    const svd_threshold *each[THRESHOLDS] = {&all.first,           &all.count,         &all.absolute_cutoff,
                                             &all.relative_cutoff, &all.max_discarded, &all.shrink};
    rules->marchenko_pastur = all.flags & SVD_MARCHENKO_PASTUR;
    for (int which = 0; which < THRESHOLDS; ++which) {
        const svd_threshold *t = each[which];
        const resla_matrix v = view_of(t, problem_matrix(p, 0).batch);
        TRY(check_threshold(p, which, t));
        TRY(problem_add_matrix(p, EACH_THRESHOLDS + which, &v));
        rules->is_integer[which] = is_integer(t);
        rules->constants[which] = t->type == SVD_CONSTANT ? fmax(t->value, unset)
                                  : is_array(t)           ? from_array
                                                          : unset;
    }
    return RESLA_OK;
}

resla_status thresholds_read_as_planned(const threshold_rules *planned, problem *p,
                                        const svd_thresholds *given)
{
    message *error = p->on.gpu->error;
    threshold_rules rules;
    TRY(thresholds_read(&rules, p, given));
    if (rules.marchenko_pastur != planned->marchenko_pastur)
        return REFUSE("thresholds.flags is not what the plan was made for");
    for (int which = 0; which < THRESHOLDS; ++which)
        if (rules.constants[which] != planned->constants[which] ||
            rules.is_integer[which] != planned->is_integer[which])
            return REFUSE("%s is not what the plan was made for", p->op->names[EACH_THRESHOLDS + which]);
    return RESLA_OK;
}
