/* LAPACK's lasd1: one merge for the SVD of a bidiagonal matrix (Gu and Eisenstat, 1995).
 *
 * A node has the rows that its columns hold in full, so unless it ends the matrix it has a null vector, which
 * takes its last slot. In its children's vectors, a node is a diagonal of poles under one dense row z. */
#pragma once

#include "solver/divide/secular.cuh"
#include "solver/householder/step_scale.cuh"

template <class R>
struct bidiagonal_merge : secular_equation<true> {
    using real = R;
    using secular_equation::secular_equation;

    /* Column j by itself. Its scale is taken out in place, since the upper levels read the band too. */
    DEVICE static single_column begin(const resla_matrix &band, int j, int n)
    {
        double &diagonal = column<double>(band, 0)[j], &above = column<double>(band, 1)[j];
        diagonal /= step_scale<double>(j);
        above = j + 1 < n ? above / step_scale<double>(j) : 0;
        return {diagonal, above, j == n - 1 ? fabs(diagonal) : 0, j == n - 1 && diagonal < 0};
    }

    DEVICE void sort_poles() const
    {
        if (!count || lane)
            return;
        const int joint = at.middle() - 1, stop = at.begin + count, null = at.end - 1 - at.begin;
        const bool second = slot > joint;
        double to_first = second ? 0 : of(FIRST)[rank], to_last = second ? of(LAST)[rank] : 0, pole = 0;
        double weight = second ? all.above[joint] * of(FIRST)[rank] : all.diagonal[joint] * of(LAST)[rank];
        int place = 0;
        if (slot == joint) {
            const double other = open ? all.above[joint] * of(FIRST)[null] : 0;
            const roots<double> length(fma(weight, weight, other * other));
            const bool turns = length.root >= MIN_WEIGHT;
            const double cosine = turns ? weight * length.inverse : 1,
                         sine = turns ? other * length.inverse : 0;
            *of(COSINE) = cosine;
            *of(SINE) = sine;
            if (open) {
                to_last = sine * of(LAST)[null];
                of(LAST)[null] *= cosine;
                of(FIRST)[null] = -sine * to_first;
            }
            to_first *= cosine;
            weight = length.root;
        } else {
            pole = all.values[slot];
            place = second ? stop - slot + count_below(at.begin, joint, pole, true)
                           : joint - slot + count_below(joint + 1, stop, pole, false);
        }
        set_pole(place, pole, weight, to_first, to_last);
        of(SPACED_POLE)[place] = roots<double>(fma(pole, pole, place * POLE_SPACING)).root;
    }

    DEVICE void write_weights(int row, int col, double left, double right) const
    {
        write_weight<R>(0, row, col, left);
        write_weight<R>(1, row, col, right);
    }

    DEVICE inverse_lengths find_lengths() const
    {
        const double *spaced = of(SPACED_POLE), *to_first = of(TO_FIRST), *to_last = of(TO_LAST);
        double left = 0, right = 0, first = 0, last = 0;
        each_entry(count, [&](int i, double x) {
            left += squared(x * spaced[i]);
            right += squared(x);
            first = fma(x, to_first[i], first);
            last = fma(x, to_last[i], last);
        });
        total(left, right, first, last);
        const inverse_lengths found = {roots<double>(1 + left).inverse, roots<double>(right).inverse};
        pass_on(first, last, found.right);
        return found;
    }

    DEVICE void write_vectors(inverse_lengths by) const
    {
        if (!all.weights[0] && !all.weights[1])
            return;
        const int joint = at.middle() - 1, null = at.end - 1, out = root_slot();
        const double *spaced = of(SPACED_POLE), *slots = of(SLOT);
        each_entry(count, [&](int i, double x) {
            write_weights(int(slots[i]), out, x * spaced[i] * by.left, x * by.right);
        });
        /* The first pole is the joint's, which the same lane writes again. */
        each_entry(1, [&](int, double x) {
            write_weights(joint, out, -by.left, x * by.right * *of(COSINE));
            if (open)
                write_weights(null, out, 0, x * by.right * *of(SINE));
        });
        if (slot != null || slot < all.first || slot >= all.end)
            return;
        if (at.begin == null && !lane)
            write_weights(null, null, 1, 1);
        else if (open && at.begin < null)
            for (int row = at.begin + lane; row <= null; row += lanes)
                write_weights(row, null, row == null,
                              row == null    ? *of(COSINE)
                              : row == joint ? -*of(SINE)
                                             : 0);
    }
};
