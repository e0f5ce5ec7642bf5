/* LAPACK's laed1: one merge for the eigenvalues of a tridiagonal matrix (Cuppen, 1981; Gu and Eisenstat,
 * 1995).
 *
 * With b the entry that joins a node's children, each has |b| taken from its end of the diagonal. In their
 * vectors, the node is then a diagonal of poles plus z z^T. Its vectors are on the right side. */
#pragma once

#include "solver/divide/secular.cuh"
#include "solver/householder/step_scale.cuh"

template <class R>
struct tridiagonal_merge : secular_equation<false> {
    using real = R;
    using secular_equation::secular_equation;

    /* Column j by itself. The diagonal is needed no more, so it takes the entries beside it, unscaled. */
    DEVICE static single_column begin(const resla_matrix &band, int j, int n)
    {
        const auto joint = [&](int i) {
            return i >= 0 && i + 1 < n ? column<double>(band, 1)[i] / step_scale<double>(i) : 0;
        };
        double &entry = column<double>(band, 0)[j];
        const double value = entry - fabs(joint(j - 1)) - fabs(joint(j));
        entry = joint(j);
        return {entry, 0, value, false};
    }

    DEVICE void sort_poles() const
    {
        if (!count || lane)
            return;
        const int middle = at.middle();
        const double joint = all.diagonal[middle - 1], root = sqrt(fabs(joint)), pole = all.values[slot];
        const double first = of(FIRST)[rank], last = of(LAST)[rank];
        if (slot < middle)
            set_pole(middle - 1 - slot + count_below(middle, at.end, pole, false), pole, root * last, first,
                     0);
        else
            set_pole(at.end - 1 - slot + count_below(at.begin, middle, pole, true), pole,
                     copysign(root, joint) * first, 0, last);
    }

    DEVICE inverse_lengths find_lengths() const
    {
        const double *to_first = of(TO_FIRST), *to_last = of(TO_LAST);
        double length = 0, first = 0, last = 0;
        each_entry(count, [&](int i, double x) {
            length += squared(x);
            first = fma(x, to_first[i], first);
            last = fma(x, to_last[i], last);
        });
        total(length, first, last);
        const double inverse = roots<double>(length).inverse;
        pass_on(first, last, inverse);
        return {0, inverse};
    }

    DEVICE void write_vectors(inverse_lengths by) const
    {
        const double *slots = of(SLOT);
        if (all.weights[1])
            each_entry(count, [&](int i, double x) {
                write_weight<R>(1, int(slots[i]), root_slot(), x * by.right);
            });
    }
};
