/* The phases of a bidiagonal reduction, against what solver/bidiagonal/gebrd.cuh takes for granted. */
#include "solver/bidiagonal/gebrd_phases.h"
#include "tests/planners/cards.h"
#include "tests/planners/planner_tests.h"

#include <inttypes.h>

enum { BARRIER_BYTES = 16 };

static int64_t element_of(const gebrd_size *size)
{
    return (int64_t)resla_dtype_size(size->dtype);
}

static void name_case(const gebrd_size *size, int first)
{
    message_set(&current_case, "%d SMs, type %d, %" PRId64 " x %" PRId64 ", batch %" PRId64 ", step %d",
                size->caps->multiprocessors, size->dtype, size->m, size->n, size->batch, first);
}

static void check_coverage(const gebrd_size *size, const gebrd_phase *s)
{
    const int64_t per_vec = VEC_BYTES / element_of(size);
    REQUIRE(s->first < s->end && s->end <= size->n);
    REQUIRE(s->top >= 0 && s->top * per_vec <= s->first);
    REQUIRE(s->top + s->vecs == ceil_div(size->m, per_vec));
    REQUIRE((int64_t)s->blocks * s->slice >= s->vecs);
    REQUIRE(s->columns > 0 && (int64_t)s->blocks * s->columns >= size->n - 1 - s->first);
    REQUIRE(s->resident >= 0 && s->resident <= s->columns);
    REQUIRE(s->resident == s->columns || s->chunk > 0);
}

static void check_barrier(const gebrd_size *size, const gebrd_phase *s)
{
    const device_caps *caps = size->caps;
    if (s->way == EXCHANGE_ON_CHIP) {
        REQUIRE(s->blocks <= caps->cluster_size && s->blocks <= caps->multiprocessors);
        REQUIRE(s->resident == s->columns);
        return;
    }
    REQUIRE(s->blocks <= gebrd_max_blocks(size) && s->top % 8 == 0);
    const bool can_wait =
        s->blocks == 1 || (caps->cooperative && s->blocks * size->batch <= caps->multiprocessors);
    REQUIRE(can_wait == (s->way == EXCHANGE_GLOBAL));
    REQUIRE(can_wait || s->resident == 0);
}

static void check_registers(const gebrd_size *size, const gebrd_phase *s)
{
    REQUIRE(s->end == size->n && s->way == EXCHANGE_ON_CHIP && s->blocks == GEBRD_REGISTER_BLOCKS);
    REQUIRE(s->vecs <= WARP * GEBRD_REGISTER_ROUNDS(element_of(size)));
    REQUIRE(size->batch * s->blocks <= size->caps->multiprocessors);
}

static void check_threads(const gebrd_phase *s)
{
    REQUIRE(s->threads > 0 && s->threads % WARP == 0 && s->threads <= GEBRD_MAX_THREADS);
    REQUIRE(WARP << s->segment_ways <= s->threads);
    REQUIRE(1 << s->update_ways <= WARP && 1 << s->sum_ways <= WARP);
}

/* Returns where the piece ends, in bytes. */
static int64_t follow(int64_t end, int at, int64_t bytes)
{
    REQUIRE((int64_t)at * VEC_BYTES >= end);
    return (int64_t)at * VEC_BYTES + bytes;
}

static void check_shared_memory(const gebrd_size *size, const gebrd_phase *s)
{
    const bool on_chip = s->way == EXCHANGE_ON_CHIP;
    const int64_t element = element_of(size), column = (int64_t)s->pitch * VEC_BYTES;
    REQUIRE(s->pitch >= (on_chip ? s->blocks * s->slice : s->vecs) && s->pitch % 8 == 4);
    int64_t end = s->columns * ceil_div(3 * element, VEC_BYTES) * VEC_BYTES;
    end = follow(end, s->dots_at, element * (s->columns + 2) * ((1 << s->segment_ways) | 1));
    if (on_chip)
        end = follow(end, s->partials_at, (int64_t)(s->blocks + 1) * (s->slice + 1) * VEC_BYTES);
    if (s->sums_at)
        end = follow(end, s->sums_at, column);
    if (s->vectors_at || s->resident)
        end = follow(end, s->vectors_at, (2 + s->resident) * column);
    REQUIRE(follow(end, s->size, BARRIER_BYTES) <= (int64_t)size->caps->shared_memory);
}

static void check_panel(const gebrd_size *size, const labrd_panel *s)
{
    const int64_t group = max64(1, LABRD_HELD_VECS / s->rounds);
    REQUIRE(s->first + LABRD_STEPS + 1 < size->n);
    REQUIRE(s->blocks == 1 ||
            (size->caps->cooperative && s->blocks * size->batch <= size->caps->multiprocessors));
    REQUIRE(s->rounds <= LABRD_STREAMED_ROUNDS && s->vecs <= s->rounds * GEBRD_MAX_THREADS && s->slots >= 1);
    REQUIRE(s->pitch >= s->vecs && s->pitch % (s->rounds * WARP) == 0);
    const int64_t end =
        follow(3 * element_of(size) * s->columns, s->ring_at, s->slots * group * s->pitch * VEC_BYTES);
    REQUIRE(follow(end, s->size, LABRD_STATIC_SHARED) <= (int64_t)size->caps->shared_memory);
}

static void check_phases(const gebrd_size *size)
{
    for (gebrd_phase s = {0}; s.end < size->n;) {
        const int first = s.end;
        name_case(size, first);
        s = gebrd_phase_from(size, first);
        REQUIRE(s.first == first);
        check_coverage(size, &s);
        check_barrier(size, &s);
        if (s.in_registers) {
            check_registers(size, &s);
            continue;
        }
        check_threads(&s);
        check_shared_memory(size, &s);
        labrd_panel panel;
        if (labrd_panel_from(&panel, size, first))
            check_panel(size, &panel);
    }
}

static gebrd_size size_for(int i)
{
    return (gebrd_size){&cards[i / 4], (resla_dtype)(RESLA_F32 + i % 4), .batch = 1};
}

/* Up to the longest matrix and the longest chunk that the method takes. */
START_TEST(every_phase_can_run)
{
    const int64_t batches[] = {1, 2, 3, 7, 15, 16, 40, 66, 67, 132, 133, 1000, MAX_MATRICES / 2};
    gebrd_size size = size_for(_i);
    for (size.n = 1; size.n < 6000; size.n += 1 + size.n / 6) {
        const int64_t longest =
            max64(GEBRD_MAX_ASPECT * size.n, GEBRD_SHORT_COLUMN_BYTES / element_of(&size));
        for (int64_t m = size.n; m < 2 * longest; m += 1 + m / 2)
            for (int b = 0; b < COUNT(batches); b++) {
                size.m = min64(m, longest);
                size.batch = batches[b];
                check_phases(&size);
            }
    }
}
END_TEST

START_TEST(the_largest_matrices_overflow_nothing)
{
    gebrd_size size = size_for(_i);
    for (size.n = 1 << 13; size.n <= 1 << 17; size.n *= 4)
        for (size.m = size.n; size.m <= GEBRD_MAX_ASPECT * size.n; size.m *= GEBRD_MAX_ASPECT)
            for (size.batch = 1; size.batch < MAX_MATRICES / 2; size.batch *= 180)
                check_phases(&size);
}
END_TEST

/* A plan sizes its partial sums once, and may then run on a stream that has less of the card. */
START_TEST(less_of_a_card_takes_no_more_blocks)
{
    gebrd_size size = size_for(_i);
    device_caps part = *size.caps;
    size.caps = &part;
    for (size.n = 1; size.n <= 1 << 17; size.n += 1 + size.n / 3)
        for (size.batch = 1; size.batch < 200; size.batch += 1 + size.batch / 2) {
            size.m = size.n;
            int64_t before = 1;
            for (part.multiprocessors = 1; part.multiprocessors <= 132; part.multiprocessors++) {
                name_case(&size, 0);
                REQUIRE(gebrd_max_blocks(&size) >= before);
                before = gebrd_max_blocks(&size);
            }
        }
}
END_TEST

static int reach_of(const gebrd_phase *s)
{
    return s->way == EXCHANGE_ON_CHIP ? s->blocks : 1000;
}

START_TEST(a_shrinking_square_needs_no_more_of_the_card)
{
    gebrd_size size = size_for(_i);
    for (size.n = 1; size.n < 3000; size.n += 1 + size.n / 20) {
        size.m = size.n;
        gebrd_phase s = gebrd_phase_from(&size, 0);
        while (s.end < size.n) {
            name_case(&size, s.end);
            const gebrd_phase next = gebrd_phase_from(&size, s.end);
            REQUIRE(reach_of(&next) <= reach_of(&s));
            s = next;
        }
        REQUIRE(s.way == EXCHANGE_ON_CHIP);
    }
}
END_TEST

/* Each block group, with its blocks and the step at which it takes over. Tuning may move these. */
static const struct {
    gebrd_size size;
    const char *block_groups;
} decisions[] = {
    {{&cards[H100], RESLA_F32, 1024, 1024, 1}, "grid 132 at 0, registers 16 at 128"},
    {{&cards[H100], RESLA_F32, 130, 130, 140}, "chip 4 at 0, chip 1 at 48"},
    {{&cards[H100], RESLA_C128, 480, 480, 2}, "grid 66 at 0, chip 16 at 32, registers 16 at 224"},
    {{&cards[H100], RESLA_F32, 512, 512, 8}, "chip 8 at 0, chip 1 at 448"},
    {{&cards[K40], RESLA_F32, 1024, 1024, 1}, "launches 15 at 0, chip 1 at 928"},
    {{&cards[T4], RESLA_F64, 1024, 1024, 1}, "grid 40 at 0, chip 1 at 944"},
    {{&cards[GEFORCE], RESLA_F32, 4096, 4096, 1}, "grid 128 at 0, chip 1 at 3952"},
    {{&cards[SMALL], RESLA_F32, 600, 600, 1}, "grid 4 at 0, chip 4 at 144, chip 1 at 528"},
};

START_TEST(known_decisions)
{
    const char *const names[] = {
        [EXCHANGE_ON_CHIP] = "chip", [EXCHANGE_GLOBAL] = "grid", [EXCHANGE_LAUNCHED] = "launches"};
    const gebrd_size *size = &decisions[_i].size;
    message block_groups = {""};
    for (gebrd_phase s = {0}; s.end < size->n;) {
        const gebrd_phase before = s;
        s = gebrd_phase_from(size, s.end);
        if (s.way != before.way || s.blocks != before.blocks || s.in_registers)
            message_append(&block_groups, "%s%s %d at %d", s.first ? ", " : "",
                           s.in_registers ? "registers" : names[s.way], s.blocks, s.first);
    }
    ck_assert_str_eq(block_groups.text, decisions[_i].block_groups);
}
END_TEST

/* On a grid: all resident; then deferred, in registers or read twice; and too long for that. */
START_TEST(columns_stay_as_near_as_their_length_allows)
{
    const int64_t sides[] = {2000, 4096, 8192, 8200, 32768, 32800};
    const int rounds[] = {0, 2, 4, 8, LABRD_STREAMED_ROUNDS, 0};
    const gebrd_size size = {&cards[H100], RESLA_F32, sides[_i], sides[_i], 1};
    const gebrd_phase s = gebrd_phase_from(&size, 0);
    labrd_panel panel;
    ck_assert_int_eq(s.way, EXCHANGE_GLOBAL);
    ck_assert_int_eq(s.resident == s.columns, _i == 0);
    ck_assert_int_eq(labrd_panel_from(&panel, &size, 0) ? panel.rounds : 0, rounds[_i]);
}
END_TEST

void add_gebrd_phase_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_phase_can_run, 0, 4 * CARDS);
    tcase_add_loop_test(tests, the_largest_matrices_overflow_nothing, 0, 4 * CARDS);
    tcase_add_loop_test(tests, less_of_a_card_takes_no_more_blocks, 0, 4 * CARDS);
    tcase_add_loop_test(tests, a_shrinking_square_needs_no_more_of_the_card, 0, 4 * CARDS);
    tcase_add_loop_test(tests, known_decisions, 0, COUNT(decisions));
    tcase_add_loop_test(tests, columns_stay_as_near_as_their_length_allows, 0, 6);
}
