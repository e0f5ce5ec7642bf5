#include "fft/block/tables.h"

#include <math.h>
#include <stdlib.h>

exact exact_root(long double size, int64_t turns, int64_t period)
{
    const long double angle =
        -6.283185307179586476925286766559L * (long double)(turns % period) / (long double)period;
    return (exact){size * cosl(angle), size * sinl(angle)};
}

static resla_status upload(device_tables *tables, device *gpu, const void *from)
{
    TRY(device_alloc(gpu, &tables->memory, tables->size));
    TRY(device_copy(gpu, tables->memory, from, tables->size, HOST_TO_DEVICE));
    return device_wait(gpu);
}

resla_status tables_create(device_tables *tables, device *gpu, table_maker *make, void *self)
{
    workspace_layout room = {NULL, 0};
    (void)make(self, &room, false);
    *tables = (device_tables){.size = room.size};
    char *copy = calloc(1, room.size);
    const resla_status status = copy && make(self, &(workspace_layout){copy, 0}, true)
                                    ? upload(tables, gpu, copy)
                                    : out_of_host_memory(gpu->error);
    free(copy);
    (void)make(self, &(workspace_layout){tables->memory, 0}, false);
    return status;
}

void tables_destroy(device_tables *tables, device *gpu)
{
    if (tables->memory)
        (void)device_free(gpu, tables->memory);
    tables->memory = NULL;
}

void take_twiddles(block_fft *f, bool single, workspace_layout *room, bool fills)
{
    void *table = take_complex(room, single, f->twiddle_count);
    f->twiddles = table;
    for (const fft_stage *s = f->stage; fills && s < f->stage + f->stages; ++s) {
        const int angles = s->span.by / s->sharers.by;
        for (int angle = 0; angle < angles; ++angle)
            for (int power = 1; power < s->radix; power += power < 4 ? 1 : 4)
                table_set(table, single,
                          s->twiddles + row_place(angle, twiddle_slot(s->radix - 1) + 1) +
                              twiddle_slot(power) * TABLE_ROW,
                          exact_root(1, (int64_t)angle * power, (int64_t)angles * s->radix));
    }
}

/* A butterfly and its twiddles, by their definition. */
static void do_butterfly(exact *line, const exact *roots, int points, int radix, int span, int first)
{
    exact given[MAX_RADIX];
    for (int j = 0; j < radix; ++j)
        given[j] = line[first + j * span];
    for (int k = 0; k < radix; ++k) {
        exact sum = {0, 0};
        for (int j = 0; j < radix; ++j) {
            const int turns = k * (first % span + j * span) % (radix * span) * (points / span / radix);
            sum.re += given[j].re * roots[turns].re - given[j].im * roots[turns].im;
            sum.im += given[j].re * roots[turns].im + given[j].im * roots[turns].re;
        }
        line[first + k * span] = sum;
    }
}

void block_spectrum(const block_fft *f, bool single, exact *line, void *spectrum)
{
    const int points = f->points.by, last = f->stage[f->stages - 1].radix;
    exact *const roots = line + points;
    for (int i = 0; i < points; ++i)
        roots[i] = exact_root(1, i, points);
    for (const fft_stage *s = f->stage; s < f->stage + f->stages; ++s) {
        const int span = s->span.by / s->sharers.by;
        for (int i = 0; i < points / s->radix; ++i)
            do_butterfly(line, roots, points, s->radix, span, i / span * span * s->radix + i % span);
    }
    for (int i = 0; i < points; ++i)
        table_set(spectrum, single, row_place(i / last, last) + i % last * TABLE_ROW, line[i]);
}
