#include "perf/ops/factor_case.h"

/* Probes cost no less than the whole measure on fewer columns. */
enum { MIN_QUICK_ORDER = 64 };

/* Making or judging a matrix holds about this many copies of it. */
enum { INPUT_COPIES = 8 };

bool take_factor_mark(const char **text, perf_case *c, const char *const *methods)
{
    for (; !c->method && *methods; methods++) {
        const char *rest = *text;
        if (take_word(&rest, "-") && take_word(&rest, *methods)) {
            *text = rest;
            c->method = *methods;
            return true;
        }
    }
    return take_input_mark(text, c);
}

const char *factor_method(const job *j)
{
    return j->c->method ? j->c->method : j->b->options.method;
}

bool factor_can_be_quick(const perf_case *c)
{
    return case_k(c) >= MIN_QUICK_ORDER;
}

double factor_host_bytes(const perf_case *c)
{
    const double input = (double)(c->rows * c->cols) * (double)resla_dtype_size(c->dtype);
    return plain_bytes(c) / (double)c->batch + (double)c->distinct * INPUT_COPIES * input;
}

void factor_peers(row *r, const bench *b)
{
    drivers_time(r, b, NULL);
}
