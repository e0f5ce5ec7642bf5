#include "api/mpi/alike.h"

/* A skipped factor, or a rule that is off. */
enum { ABSENT = -1 };

static double rule(double limit)
{
    return limit < 0 ? ABSENT : limit;
}

static void append_value(message *error, double value)
{
    if (value == ABSENT)
        message_append(error, "absent");
    else
        message_append(error, "%.17g", value);
}

resla_status check_alike(const team *all, const share *mine, message *error)
{
    const svd_options *o = &mine->options;
    const struct {
        const char *name;
        double value;
    } fields[] = {{"a.dtype", mine->a->dtype},
                  {"a.cols", (double)mine->a->cols},
                  {"s.rows", (double)mine->s->rows},
                  {"u.cols", mine->u ? (double)mine->u->cols : ABSENT},
                  {"vh.rows", mine->vh ? (double)mine->vh->rows : ABSENT},
                  {"options.max_sweeps", o->max_sweeps},
                  {"options.flags", o->flags},
                  {"options.max_rank", rule((double)o->max_rank)},
                  {"options.absolute_cutoff", rule(o->absolute_cutoff)},
                  {"options.relative_cutoff", rule(o->relative_cutoff)},
                  {"options.max_discarded", rule(o->max_discarded)}};
    enum { FIELDS = sizeof fields / sizeof *fields };
    double first[FIELDS];
    for (int i = 0; i < FIELDS; ++i)
        first[i] = fields[i].value;
    team_broadcast(all, first, sizeof first);
    for (int i = 0; i < FIELDS; ++i)
        if (fields[i].value != first[i]) {
            message_set(error, "%s is ", fields[i].name);
            append_value(error, fields[i].value);
            message_append(error, ", but on rank 0 it is ");
            append_value(error, first[i]);
            return RESLA_ERROR_ARGUMENT;
        }
    return RESLA_OK;
}
