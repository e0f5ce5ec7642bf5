#include "perf/crossover_report.h"

#include "tests/support/matrix.h"

static const double FLAGGED_LOSS = 1.5;

enum { SHOWN_POINTS = 4, CHOICES_WIDTH = 15 };

void crossover_report_header(FILE *to, const char *card)
{
    fprintf(to,
            "%s\nPageable data. The GPU wins at every N from `GPU` on. `auto` is its choice at each N in the "
            "range:\n"
            "h for the host and g for the GPU, in capitals if over %g times slower than the other.\n\n",
            card, FLAGGED_LOSS);
    fprintf(to, "%-24s %6s %-11s %-*s %s\n", "family", "GPU", "range", CHOICES_WIDTH, "auto",
            "N:host/GPU in microseconds; ! auto's worst loss");
}

/* `count` if the host wins at the last. */
static int first_lasting_win(const crossover_point *points, int count)
{
    while (count > 0 && points[count - 1].gpu_seconds < points[count - 1].host_seconds)
        count--;
    return count;
}

static void print_choices(FILE *to, const crossover_point *points, int count)
{
    char range[32];
    snprintf(range, sizeof range, "%d-%d", points[0].size, points[count - 1].size);
    fprintf(to, " %-11s ", range);
    for (const crossover_point *p = points; p < points + count; p++)
        fputc((crossover_point_loss(p) > FLAGGED_LOSS ? "GH" : "gh")[p->auto_on_host], to);
    fprintf(to, "%*s", (int)larger(CHOICES_WIDTH - count, 0), "");
}

static void print_times(FILE *to, const crossover_point *points, int count, int middle)
{
    const int64_t first = larger(smaller(middle - SHOWN_POINTS / 2, count - SHOWN_POINTS), 0);
    for (int64_t i = first; i < smaller(first + SHOWN_POINTS, count); i++)
        fprintf(to, " %d:%.0f/%.0f", points[i].size, 1e6 * points[i].host_seconds,
                1e6 * points[i].gpu_seconds);
}

static void print_worst_loss(FILE *to, const crossover_point *points, int count)
{
    const crossover_point *worst = points;
    for (const crossover_point *p = points; p < points + count; p++)
        if (crossover_point_loss(p) > crossover_point_loss(worst))
            worst = p;
    if (crossover_point_loss(worst) > FLAGGED_LOSS)
        fprintf(to, " ! %.1fx at %d", crossover_point_loss(worst), worst->size);
}

void crossover_report_family(FILE *to, const char *name, const crossover_point *points, int count)
{
    const int win = first_lasting_win(points, count);
    if (win < count)
        fprintf(to, "%-24s %6d", name, points[win].size);
    else
        fprintf(to, "%-24s %6s", name, "-");
    print_choices(to, points, count);
    print_times(to, points, count, win);
    print_worst_loss(to, points, count);
    fputc('\n', to);
    fflush(to);
}
