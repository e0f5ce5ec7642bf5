/* A plan's tables on the device. They are worked out on the host in long double, and uploaded once. */
#ifndef RESLA_FFT_BLOCK_TABLES_H
#define RESLA_FFT_BLOCK_TABLES_H

#include "fft/block/stages.h"
#include "runtime/base/layout.h"

typedef struct exact {
    long double re, im;
} exact;

/* size * exp(-2 pi i turns / period) */
exact exact_root(long double size, int64_t turns, int64_t period);

typedef struct device_tables {
    void *memory;
    size_t size;
} device_tables;

/* Takes its tables from the layout, and keeps their addresses. If `fills`, that is the host's copy, and it
 * writes them; false if it ran out of memory. */
typedef bool table_maker(void *self, workspace_layout *room, bool fills);

/* Waits for the stream. The maker's last call has the device's copy. tables_destroy follows even a failure.
 */
resla_status tables_create(device_tables *tables, device *gpu, table_maker *make, void *self);
void tables_destroy(device_tables *tables, device *gpu);

static inline void *take_complex(workspace_layout *room, bool single, int64_t count)
{
    return layout_take(room, 2, count, single ? sizeof(float) : sizeof(double));
}

static inline void table_set(void *table, bool single, int64_t at, exact value)
{
    part_set(table, single, 2 * at, (double)value.re);
    part_set(table, single, 2 * at + 1, (double)value.im);
}

/* A table_maker's step for `f->twiddles`. */
void take_twiddles(block_fft *f, bool single, workspace_layout *room, bool fills);

/* Writes the spectrum of a line of one axis, in the order of the kernels' last stage. `line` is spent, and
 * has room for twice its points. */
void block_spectrum(const block_fft *f, bool single, exact *line, void *spectrum);

#endif
