/* The secular equation of one merge of divide and conquer, in double: 1 + sum z[i]^2 / (d[i] - root) = 0,
 * where the poles d are the children's eigenvalues, or the squares of their singular values.
 *
 * Nothing is deflated. The poles are instead set apart by their rank times a number far below the rounding
 * error, which is only ever added to their differences, and entries of z are kept from zero. So every root
 * has an interval, no step is sequential, and the time does not depend on the spectrum.
 *
 * LAPACK's lasd4 and laed4 are the root finders; doing without deflation is our own. A few neighbouring lanes
 * own a root, and keep its iteration in registers. */
#pragma once

#include "solver/divide/divide.h"
#include "solver/kernels/common.cuh"

/* Pole i counts as d[i] + i * POLE_SPACING, for a matrix whose largest entry is near 2^10. */
constexpr double POLE_SPACING = 0x1p-140;
/* Every entry of z has magnitude >= MIN_WEIGHT. That is so far below sqrt(POLE_SPACING) that it does not mix
 * equal poles; yet the longest vector's squared length, near 2^612, does not overflow. */
constexpr double MIN_WEIGHT = 0x1p-130;

/* The columns [begin, end). Its slots hold its values in descending order. */
struct node {
    int begin, end;

    DEVICE int middle() const { return (begin + end) / 2; }
    DEVICE node child(bool second) const { return second ? node{middle(), end} : node{begin, middle()}; }

    DEVICE node holding(int slot, int depth) const
    {
        node at = *this;
        for (; depth; --depth)
            at = at.child(slot >= at.middle());
        return at;
    }

    DEVICE node numbered(int number, int depth) const
    {
        node at = *this;
        while (depth--)
            at = at.child(number >> depth & 1);
        return at;
    }
};

enum work_column {
    /* By slot: the first and last entries of the right vectors. */
    FIRST,
    LAST,
    /* By ascending rank in the node: the poles, their slots, z as given and as the roots imply it, and what
     * each pole's vector adds to the first and last entries. */
    POLE,
    SPACED_POLE,
    SLOT,
    WEIGHT,
    IMPLIED_WEIGHT,
    TO_FIRST,
    TO_LAST,
    /* Each root's nearer pole, that pole's rank, and the distance from it. */
    BASE,
    ORIGIN,
    OFFSET,
    /* And the reciprocals of its vectors' lengths. */
    LEFT_LENGTH,
    RIGHT_LENGTH,
    /* At a node's beginning: the rotation that leaves one of its children's null vectors out of z. */
    COSINE,
    SINE,
    WORK_COLUMNS
};
static_assert(int(WORK_COLUMNS) == DIVIDE_WORK_COLUMNS);

/* Where a level of merges keeps its numbers. All are indexed by slot through the whole matrix. */
struct merge_arrays {
    const double *diagonal, *above;
    double *values, *work;
    /* The nodes' left and right vectors in their children's, or NULL. Rows count from the node's beginning,
     * and columns from `first`. */
    void *weights[2];
    int64_t work_pitch, weights_pitch;
    int n;
    int first, end; /* the slots whose vectors are to be found */
};

/* A node of one column: its entries of the band, its value, and whether its left vector is -1. */
struct single_column {
    double diagonal, above, value;
    bool negative;
};

/* The root in (0, gap) of c - near / t + far / (gap - t), given b = c gap + near + far. */
DEVICE double model_root(double b, double c, double near, double far, double gap)
{
    const double radical = roots<double>(fma(b - 2 * near, b - 2 * near, 4 * near * far)).root;
    return (b > 0 ? 2 * near * gap : b - radical) * quick_reciprocal(b > 0 ? b + radical : 2 * c);
}

/* A slot's part in its node's merge, shared by neighbouring lanes. Whole warps call each step, with a barrier
 * after it. Step by step the slot stands for itself, a root, a pole and a root again. */
template <bool SINGULAR>
struct secular_equation {
    const merge_arrays &all;
    const node at;
    const int slot, lanes, lane;
    const bool open;       /* the node has a null vector */
    const int rank, count; /* of poles; none for a slot with nothing to do */

    DEVICE secular_equation(const merge_arrays &all, node at, int slot, int lanes)
        : all(all), at(at), slot(slot), lanes(lanes), lane(threadIdx.x & (lanes - 1)),
          open(SINGULAR && at.end < all.n), rank(slot - at.begin),
          count(at.end - at.begin > 1 && slot < at.end - open ? at.end - at.begin - open : 0)
    {
    }

    /* The distance from one pole to another that is `ranks` above it. */
    DEVICE static double pole_gap(double to, double from, double ranks)
    {
        return SINGULAR ? fma(to - from, to + from, ranks * POLE_SPACING)
                        : fma(ranks, POLE_SPACING, to - from);
    }

    /* The root of the tree leaves out what only its own spacing has added to a value of zero. */
    DEVICE static double cleaned(double value)
    {
        return fabs(value) < (SINGULAR ? 0x1p-56 : 0x1p-112) ? 0 : value;
    }

    DEVICE double *of(work_column which) const { return all.work + which * all.work_pitch + at.begin; }

    template <class... X>
    DEVICE void total(X &...x) const
    {
        for (int mask = lanes / 2; mask; mask /= 2)
            ((x += from_partner(x, mask)), ...);
    }

    /* Calls with(i, i - origin) for this lane's share of the ranks. */
    template <class F>
    DEVICE void each_rank(int end, double origin, F with) const
    {
        const double stride = lanes;
        double ranks = lane - origin;
#pragma unroll 4
        for (int i = lane; i < end; i += lanes, ranks += stride)
            with(i, ranks);
    }

    /* How many of the values in the slots [begin, end) come before this one in ascending order. */
    DEVICE int count_below(int begin, int end, double value, bool ties) const
    {
        int low = begin, high = end;
        while (low < high) {
            const int middle = (low + high) / 2;
            const double other = all.values[middle];
            if (other < value || (ties && other == value))
                high = middle;
            else
                low = middle + 1;
        }
        return end - low;
    }

    DEVICE void set_pole(int place, double pole, double weight, double to_first, double to_last) const
    {
        of(POLE)[place] = pole;
        of(SLOT)[place] = slot;
        of(WEIGHT)[place] = fabs(weight) < MIN_WEIGHT ? MIN_WEIGHT : weight;
        of(TO_FIRST)[place] = to_first;
        of(TO_LAST)[place] = to_last;
    }

    /* The secular function but for the two poles beside the root, its size, and two derivatives. */
    struct remainder {
        double value = 0, size = 0, slope = 0, bend = 0;
    };

    DEVICE remainder evaluate(int terms, double base, int origin, double offset) const
    {
        remainder sum;
        const double *poles = of(POLE), *weights = of(WEIGHT);
        each_rank(terms, origin, [&](int i, double ranks) {
            const double inverse = quick_reciprocal(pole_gap(poles[i], base, ranks) - offset);
            const double weight = unsigned(i - rank) < 2 ? 0 : weights[i], entry = weight * inverse;
            sum.value = fma(weight, entry, sum.value);
            sum.size = fma(fabs(weight), fabs(entry), sum.size);
            sum.slope = fma(entry, entry, sum.slope);
            sum.bend = fma(entry * entry, inverse, sum.bend);
        });
        total(sum.value, sum.size, sum.slope, sum.bend);
        return sum;
    }

    /* The unknown t is the distance from the nearer pole. Each step solves a model with only the
     * two poles beside the root. The first keeps the nearer's true weight, which is right if that is tiny;
     * the rest match two derivatives (Gragg, in Li's LAPACK Working Note 89). Returns false if that never
     * ends. */
    DEVICE bool find_root() const
    {
        constexpr int MAX_STEPS = 200;   /* steps <= MAX_STEPS */
        constexpr int FREE_STEPS = 6;    /* slow progress is bisected once step >= FREE_STEPS */
        constexpr double SETTLED = 2e-6; /* a quarter of the cube root of the tolerance */
        const bool top = rank == count - 1;
        const double lower = count ? of(POLE)[rank] : 0, upper = count && !top ? of(POLE)[rank + 1] : 0;
        double near = count ? squared(of(WEIGHT)[rank]) : 1,
               far = count && !top ? squared(of(WEIGHT)[rank + 1]) : 0;
        double reach = 0;
        if (__any_sync(ALL_LANES, top)) {
            each_rank(top ? count : 0, 0, [&](int i, double) { reach += squared(of(WEIGHT)[i]); });
            total(reach);
        }
        const double gap = top ? 2 * reach : pole_gap(upper, lower, 1);
        double t = gap / 2, low = 0, high = t * (1 + 4 * DBL_EPSILON), side = 1;
        bool done = !count;
        for (int step = 1; step <= MAX_STEPS && __any_sync(ALL_LANES, !done); ++step) {
            const remainder others =
                evaluate(done ? 0 : count, side > 0 ? lower : upper, rank + (side < 0), side * t);
            const double rest_of_gap = gap - t, to_near = quick_reciprocal(t),
                         to_far = quick_reciprocal(rest_of_gap);
            if (step == 1 && !top && 1 + others.value < (near - far) * to_near) {
                const double kept = near;
                near = far;
                far = kept;
                side = -1;
            }
            const double rest = side * (1 + others.value), pull = near * to_near, push = far * to_far;
            const double residual = rest + push - pull;
            done |= !(fabs(residual) > 2 * DBL_EPSILON * (1 + others.size + push + pull));
            if (done)
                continue;
            (residual > 0 ? high : low) = t;

            const double matched =
                t * quick_reciprocal(gap) * (others.slope - rest_of_gap * side * others.bend);
            const double near_slope = step == 1 || matched < 0 ? 0
                                      : matched < others.slope ? matched
                                                               : others.slope;
            const double far_part = (others.slope - near_slope) * rest_of_gap;
            const double next = model_root(rest * gap + near + far + t * (near_slope * (gap + t) - far_part),
                                           rest + near_slope * t - far_part, near + near_slope * t * t,
                                           far + far_part * rest_of_gap, gap);
            const double change = fabs(next - t);
            done = change <= t * (step == 1 ? 2 * DBL_EPSILON : SETTLED);
            /* Poles at many scales can slow the model down, so then the bracket's exponents are halved. */
            const bool slow = step >= FREE_STEPS && step % 2 == 0 && high > 4 * low && change > t / 4;
            const bool halve = !done && (slow || !(next >= low && next <= high));
            if (halve && residual > 0)
                low = larger(low, near * quick_reciprocal(rest + push) * (1 - 1e-9));
            t = halve ? roots<double>(low * high).root : next;
            done |= high - low <= 4 * DBL_EPSILON * high;
        }
        if (count && !lane) {
            const double base = side > 0 ? lower : upper;
            of(BASE)[rank] = base;
            of(ORIGIN)[rank] = rank + (side < 0);
            of(OFFSET)[rank] = side * t;
            /* Held between the poles, so that rounding cannot break the order. */
            const double value =
                larger(lower, SINGULAR ? roots<double>(larger(0.0, fma(base, base, side * t))).root
                                       : base + side * t);
            all.values[at.begin + count - 1 - rank] = top || value < upper ? value : upper;
        }
        return done;
    }

    /* The z for which the computed roots are exact (Loewner), and so their vectors orthogonal. */
    DEVICE void imply_weight() const
    {
        const double *poles = of(POLE), *bases = of(BASE), *origins = of(ORIGIN), *offsets = of(OFFSET);
        const double pole = count ? poles[rank] : 0, own = rank;
        double product = 1;
        each_rank(count, own, [&](int r, double ranks) {
            const bool last = r == count - 1, above = r >= rank && !last;
            const double to_pole = last ? 1 : pole_gap(poles[r + above], pole, ranks + above);
            product *= (pole_gap(bases[r], pole, origins[r] - own) + offsets[r]) * quick_reciprocal(to_pole);
        });
        for (int mask = lanes / 2; mask; mask /= 2)
            product *= from_partner(product, mask);
        if (count && !lane)
            of(IMPLIED_WEIGHT)[rank] = copysign(roots<double>(product).root, of(WEIGHT)[rank]);
    }

    template <class R>
    DEVICE void write_weight(int side, int row, int col, double weight) const
    {
        if (all.weights[side])
            static_cast<R *>(all.weights[side])[row - at.begin + (col - all.first) * all.weights_pitch] =
                R(weight);
    }

    DEVICE int root_slot() const
    {
        return at.begin + count - 1 - rank;
    }
    DEVICE bool is_wanted() const
    {
        return count && root_slot() >= all.first && root_slot() < all.end;
    }

    /* Calls with(i, x) for this lane's share of the root's right vector, unnormalised, before rank `end`. */
    template <class F>
    DEVICE void each_entry(int end, F with) const
    {
        if (!is_wanted())
            return;
        const double *poles = of(POLE), *weights = of(IMPLIED_WEIGHT);
        const double base = of(BASE)[rank], offset = of(OFFSET)[rank];
        each_rank(end, of(ORIGIN)[rank], [&](int i, double ranks) {
            with(i, weights[i] * quick_reciprocal(pole_gap(poles[i], base, ranks) - offset));
        });
    }

    struct inverse_lengths {
        double left, right;
    };

    /* Gives the right vector's first and last entries, which are unnormalised, to the next level. */
    DEVICE void pass_on(double first, double last, double inverse_length) const
    {
        if (is_wanted() && !lane) {
            of(FIRST)[root_slot() - at.begin] = first * inverse_length;
            of(LAST)[root_slot() - at.begin] = last * inverse_length;
        }
    }

    DEVICE void store(inverse_lengths found) const
    {
        if (is_wanted() && !lane) {
            of(LEFT_LENGTH)[rank] = found.left;
            of(RIGHT_LENGTH)[rank] = found.right;
        }
    }

    DEVICE inverse_lengths stored_lengths() const
    {
        return is_wanted() ? inverse_lengths{of(LEFT_LENGTH)[rank], of(RIGHT_LENGTH)[rank]}
                           : inverse_lengths{};
    }
};
