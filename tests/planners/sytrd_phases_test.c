/* The phases of a tridiagonal reduction, against what solver/eigh/sytrd.cuh takes for granted. */
#include "solver/eigh/sytrd_phases.h"
#include "tests/planners/cards.h"
#include "tests/planners/planner_tests.h"

#include <inttypes.h>

static void check_group(const sytrd_size *size, const sytrd_phase *s)
{
    const device_caps *caps = size->caps;
    REQUIRE(s->classes >= 1 && s->blocks == s->classes * (s->classes + 1) / 2);
    if (s->way == EXCHANGE_ON_CHIP)
        REQUIRE(s->classes <= SYTRD_MAX_CLUSTER_CLASSES &&
                s->blocks <= min64(caps->cluster_size, caps->multiprocessors));
    if (s->way == EXCHANGE_GLOBAL)
        REQUIRE(caps->cooperative && s->blocks * size->batch <= caps->multiprocessors);
    REQUIRE(s->resident >= 0 && s->resident <= (s->way == EXCHANGE_LAUNCHED ? 0 : s->groups));
    REQUIRE(s->strip_ways >= 1 && s->strip_ways <= min64(SYTRD_WAYS, s->strips));
    REQUIRE(s->group_ways >= 1 && s->group_ways <= SYTRD_WAYS);
    REQUIRE(s->threads % WARP == 0 && s->threads >= WARP * s->strip_ways * s->group_ways &&
            s->threads <= SYTRD_MAX_THREADS);
}

/* `planned` is the whole card, for which the workspace was sized. */
static void check_memory(const sytrd_size *planned, const sytrd_phase *s)
{
    const int64_t per_vec = VEC_BYTES / (int64_t)resla_dtype_size(planned->dtype),
                  each = ceil_div(planned->n - 1 - s->first, s->classes);
    const int64_t rows = (int64_t)s->strips * SYTRD_STRIP * per_vec, cols = (int64_t)s->groups * SYTRD_GROUP;
    REQUIRE(min64(rows, cols) >= each && s->side >= max64(rows, cols));
    REQUIRE(s->size == s->tile_at + s->resident * s->strips * SYTRD_PIECE);
    REQUIRE((size_t)s->size * VEC_BYTES <= planned->caps->shared_memory);
    REQUIRE(s->blocks * rows * cols <= sytrd_tile_elements(planned));
    const int64_t headers = 2 * per_vec * (s->blocks + 1),
                  slots = (int64_t)s->classes * (s->classes + 1) * s->side;
    REQUIRE(s->way == EXCHANGE_ON_CHIP || 2 * (headers + slots) <= sytrd_post_elements(planned));
}

static void check_phases(const sytrd_size *planned, const device_caps *run_on)
{
    sytrd_size size = *planned;
    size.caps = run_on;
    sytrd_phase s = {0};
    do {
        message_set(&current_case, "%d SMs, type %d, order %" PRId64 ", batch %" PRId64 ", step %d",
                    run_on->multiprocessors, size.dtype, size.n, size.batch, s.end);
        s = sytrd_phase_from(&size, s.end);
        REQUIRE((s.end > s.first || size.n == 1) && s.end < size.n);
        check_group(&size, &s);
        check_memory(planned, &s);
    } while (s.end < size.n - 1);
}

START_TEST(phases_cover_the_matrix_and_fit_the_card)
{
    const int64_t batches[] = {1, 2, 7, 32, 133, 500, 65535};
    for (int dtype = RESLA_F32; dtype <= RESLA_C128; dtype++)
        for (int64_t n = 1; n <= 40000; n += 1 + n / 3)
            for (int b = 0; b < COUNT(batches); b++) {
                const sytrd_size size = {&cards[_i == GREEN ? H100 : _i], (resla_dtype)dtype, n, batches[b]};
                check_phases(&size, &cards[_i]);
            }
}
END_TEST

void add_sytrd_phase_tests(TCase *tests)
{
    tcase_add_loop_test(tests, phases_cover_the_matrix_and_fit_the_card, 0, CARDS);
}
