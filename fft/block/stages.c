/* Choosing a block's radices, lines, threads and padding. */
#include "fft/block/stages.h"

#include "fft/block/tuning.h"
#include "fft/common/cycles.h"

#include <math.h>

enum { LANES = 32, BANK_BYTES = 128 };

typedef struct radices {
    int count, sum, at[BLOCK_MAX_STAGES];
} radices;

#define AS_ENTRY(radix) radix,
static const int known[] = {BLOCK_RADICES(AS_ENTRY)};

/* The fewest stages, and among those the most even, with the largest first. The count is above
 * BLOCK_MAX_STAGES if there are none. */
// NOLINTNEXTLINE(misc-no-recursion): once for each stage
static radices factors_of(int length, int least)
{
    radices best = {.count = length > 1 ? BLOCK_MAX_STAGES + 1 : 0};
    for (size_t i = 0; i < sizeof known / sizeof *known; ++i) {
        if (known[i] < least || length % known[i])
            continue;
        radices own = factors_of(length / known[i], known[i]);
        if (own.count >= BLOCK_MAX_STAGES)
            continue;
        own.at[own.count++] = known[i];
        own.sum += known[i];
        best = own.count < best.count || (own.count == best.count && own.sum < best.sum) ? own : best;
    }
    return best;
}

static size_t point_bytes(const block_request *wanted)
{
    return wanted->single ? 2 * sizeof(float) : 2 * sizeof(double);
}

static double points_of(const block_request *wanted)
{
    double points = 1;
    for (int i = 0; i < wanted->rank; ++i)
        points *= (double)wanted->lengths[i];
    return points;
}

static size_t shared_bytes(const block_request *wanted, int64_t places, int64_t lines)
{
    return (size_t)places * point_bytes(wanted) + (size_t)lines * wanted->line_bytes;
}

static size_t shared_of(const block_fft *f, const block_request *wanted)
{
    return shared_bytes(wanted, f->places, f->lines.by) +
           (wanted->keeps_words ? (size_t)f->stage[0].butterflies * sizeof(unsigned) : 0);
}

static size_t shared_limit(const device_caps *caps)
{
    return caps->shared_memory - BLOCK_STATIC_BYTES;
}

static int fewest_lines(const block_request *wanted)
{
    return (int)min64(max64(wanted->abreast, 1), wanted->lines);
}

double block_narrow_cost(const block_request *wanted)
{
    const double held = points_of(wanted) * wanted->abreast * (double)point_bytes(wanted);
    return 2 * held > BLOCK_FILL_BYTES ? BLOCK_NARROW_COST : 1;
}

double block_fft_cycles(const block_request *wanted, const device_caps *caps)
{
    const double points = points_of(wanted), held = points * fewest_lines(wanted);
    if (held * (double)point_bytes(wanted) > BLOCK_MAX_BYTES || !length_is_smooth((int64_t)points) ||
        shared_bytes(wanted, (int64_t)held, fewest_lines(wanted)) + wanted->keeps_words * (size_t)held >
            shared_limit(caps))
        return INFINITY;
    int stages = 0;
    for (int i = 0; i < wanted->rank; ++i)
        stages += factors_of((int)wanted->lengths[i], 2).count;
    const bool alone = 2 * shared_bytes(wanted, (int64_t)held, 0) > shared_limit(caps);
    const bool odd = doubled_to(1, (int64_t)points) > (int64_t)points;
    return stages > BLOCK_MAX_STAGES
               ? INFINITY
               : (BLOCK_STAGE_CYCLES * stages + BLOCK_LEVEL_CYCLES * log2(points)) *
                     (alone ? BLOCK_ALONE_COST : 1) * (odd ? BLOCK_ODD_COST : 1) * block_narrow_cost(wanted) *
                     precision_cost(wanted->single ? RESLA_F32 : RESLA_F64, caps);
}

int64_t block_fft_length(block_request wanted, int64_t least, const device_caps *caps)
{
    int64_t best = 0;
    double fastest = INFINITY;
    least = max64(least, MAX_RADIX + 1);
    wanted.rank = 1;
    for (int64_t n = least; n * (int64_t)point_bytes(&wanted) <= BLOCK_MAX_BYTES && n < 2 * least; ++n) {
        wanted.lengths[0] = n;
        const double own =
            (double)n * block_fft_cycles(&wanted, caps) * (n % MAX_RADIX ? BLOCK_UNEVEN_COST : 1);
        if (own < fastest)
            fastest = own, best = n;
    }
    return best;
}

static int threads_for(const block_fft *f, size_t point_size)
{
    int largest = 2;
    for (int i = 0; i < f->stages; ++i)
        largest = (int)max64(largest, f->stage[i].radix);
    const int64_t butterflies = f->points.by * f->lines.by / largest;
    const int64_t rounds = max64(max64((BLOCK_THREAD_POINTS + largest / 2) / largest, 1),
                                 ceil_div(butterflies, BLOCK_THREAD_BYTES / (int64_t)point_size));
    return (int)ceil_div(ceil_div(butterflies, rounds), LANES) * LANES;
}

/* Each axis's radices are rotated by `turn`. */
static void lay_stages(block_fft *f, int turn)
{
    const int total = f->points.by * f->lines.by;
    int span = f->interleaved ? total : f->points.by;
    f->stages = f->twiddle_count = 0;
    for (int axis = 0; axis < f->rank; ++axis) {
        const radices own = factors_of(f->lengths[axis], 2);
        const int sharers = span / f->lengths[axis];
        for (int i = 0; i < own.count; ++i) {
            const int radix = own.at[(i + turn) % own.count];
            span /= radix;
            f->stage[f->stages++] =
                (fft_stage){radix, total / radix,    divisor_of(span), divisor_of(sharers),
                            span,  f->twiddle_count, span == sharers};
            f->twiddle_count += row_places(span / sharers, twiddle_slot(radix - 1) + 1);
            f->last_butterflies = divisor_of(f->points.by / radix);
            f->first_butterflies = f->stages == 1 ? f->last_butterflies : f->first_butterflies;
            f->spectrum_count = row_places(f->last_butterflies.by, radix);
        }
    }
}

/* The share of a multiprocessor's threads that has a butterfly, on average. */
static double busy_share(block_fft f, int lines, size_t point_size)
{
    f.lines = divisor_of(lines);
    lay_stages(&f, 0);
    const int threads = threads_for(&f, point_size), most = BLOCK_THREAD_BYTES / (int)point_size,
              resident = most / threads * threads;
    double busy = 0;
    for (const fft_stage *s = f.stage; s < f.stage + f.stages; ++s)
        busy += s->butterflies / (double)(ceil_div(s->butterflies, threads) * threads);
    return busy * resident / most;
}

/* About a block's worth of work, unless that leaves multiprocessors idle. Small blocks wait less at barriers,
 * but interleaved lines move in longer runs if there are more. */
static int lines_for(const block_fft *f, const block_request *wanted, const device_caps *caps)
{
    const int least = fewest_lines(wanted);
    const int64_t fill = BLOCK_FILL_BYTES / (int64_t)shared_bytes(wanted, f->points.by, 1);
    const int64_t spread = wanted->lines / ((int64_t)BLOCKS_WANTED * caps->multiprocessors);
    int best = least;
    double busiest = 0;
    for (int most = (int)min64(fill, spread),
             lines = (int)max64(most / (f->interleaved ? 2 : 3) / least, 1) * least;
         lines <= most; lines += least) {
        const double busy = busy_share(*f, lines, point_bytes(wanted));
        if (busy > busiest || (busy == busiest && f->interleaved))
            best = lines, busiest = busy;
    }
    return best;
}

int block_frequency_place(const block_fft *f, int frequency)
{
    int number = 0;
    const fft_stage *s = f->stage;
    for (int axis = 0, later = f->points.by; axis < f->rank; ++axis) {
        later /= f->lengths[axis];
        int k = frequency / later % f->lengths[axis];
        for (int left = f->lengths[axis]; left > 1; left /= s->radix, k /= s->radix, ++s)
            number += k % s->radix * s->span.by;
    }
    return block_place(f, number);
}

static void set_steps(block_fft *f)
{
    for (int i = 0; i < f->stages; ++i)
        f->stage[i].step = block_place(f, f->stage[i].span.by);
    f->line_step = f->interleaved ? 1 : block_place(f, f->points.by);
    f->places = block_place(f, f->points.by * f->lines.by);
}

/* Where a thread of a stage starts, or after the last stage one that takes the spectrum in order. */
static int first_place(const block_fft *f, int stage, int thread)
{
    if (stage < f->stages) {
        const fft_stage *s = &f->stage[stage];
        return block_place(f, thread + quotient(thread, s->span) * s->span.by * (s->radix - 1));
    }
    const int line = f->interleaved ? thread % f->lines.by : thread / f->points.by;
    return line * f->line_step +
           block_frequency_place(f, f->interleaved ? thread / f->lines.by : thread % f->points.by);
}

/* The turns that the first few warps take at the banks. A point is written in each stage and read in the
 * next.
 */
static int bank_turns(const block_fft *f, const block_request *wanted)
{
    enum { SAMPLED = 4 * LANES };
    const int banks = BANK_BYTES / (int)point_bytes(wanted);
    int turns = 0;
    for (int stage = 0; stage < f->stages + wanted->in_order; ++stage)
        for (int first = 0; first < SAMPLED; first += banks) {
            int asked[BANK_BYTES / sizeof(float)] = {0}, most = 0;
            for (int thread = first; thread < first + banks; ++thread)
                most = (int)max64(most, ++asked[first_place(f, stage, thread) & (banks - 1)]);
            turns += stage == 0 || stage == f->stages + wanted->in_order - 1 ? most : 2 * most;
        }
    return turns;
}

/* Padding may follow any group of whole digits, since a butterfly's points then stay evenly spaced. Returns
 * the turns that are left. */
static int choose_padding(block_fft *f, int level, const block_request *wanted, const device_caps *caps)
{
    block_fft tried = *f;
    int fewest = bank_turns(f, wanted);
    for (int i = 0; i < tried.stages; ++i) {
        const int group = tried.stage[i].span.by * tried.stage[i].radix;
        for (int places = 1;
             places < BANK_BYTES / (int)point_bytes(wanted) && places * BLOCK_PADDED_SHARE <= group;
             ++places) {
            tried.pads[level] = (padding){divisor_of(group), places};
            set_steps(&tried);
            const int turns = bank_turns(&tried, wanted);
            if (shared_of(&tried, wanted) <= shared_limit(caps) &&
                (turns < fewest || (turns == fewest && tried.places < f->places)))
                fewest = turns, *f = tried;
        }
    }
    return fewest;
}

block_fft block_fft_of(const block_request *wanted, const device_caps *caps)
{
    enum { TURNS = 4 }; /* no axis has more radices that differ */
    block_fft blank = {wanted->rank, .points = divisor_of((int64_t)points_of(wanted)),
                       .interleaved = wanted->abreast > 0, .card_shared = caps->shared_memory};
    for (int i = 0; i < wanted->rank; ++i)
        blank.lengths[i] = (int)wanted->lengths[i];
    blank.lines = divisor_of(lines_for(&blank, wanted, caps));
    block_fft best = blank;
    for (int turn = 0, fewest = INT32_MAX; turn < TURNS; ++turn) {
        block_fft f = blank;
        lay_stages(&f, turn);
        set_steps(&f);
        (void)choose_padding(&f, 0, wanted, caps);
        const int turns = choose_padding(&f, 1, wanted, caps);
        if (shared_of(&f, wanted) <= shared_limit(caps) &&
            (turns < fewest || (turns == fewest && f.places < best.places)))
            fewest = turns, best = f;
    }
    best.threads = threads_for(&best, point_bytes(wanted));
    best.team = divisor_of(max64(best.threads / best.lines.by,
                                 best.interleaved ? 1 : min64(BLOCK_TEAM, ceil_div(best.points.by, 2))));
    best.shared = shared_of(&best, wanted);
    return best;
}
