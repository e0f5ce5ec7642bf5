/* The time, transfers and memory of one call. */
#ifndef RESLA_CLI_MEASURE_H
#define RESLA_CLI_MEASURE_H

#include <resla/resla.h>
#include <stdbool.h>

typedef struct measurements {
    double solve_ms;
    resla_counts counts;
    bool traced; /* the transfers are CUPTI's count, not the context's own */
    size_t peak_bytes;
} measurements;

double now_ms(void);

/* In between, `m` holds the starting point. The second may overwrite the context's last error. */
void measure_begin(measurements *m, resla_context *ctx);
void measure_end(measurements *m, resla_context *ctx);

#endif
