#include "perf/ops/table.h"

/* X(name) stands for name_op, which its own file defines. --help keeps this order. */
/* clang-format off */
#define OPS(X) \
    X(svd) \
    X(topk) \
    X(eigh) \
    X(qr) \
    X(fft) \
    X(dct) \
    X(conv) \
    X(conv2d) \
    X(image) \
    X(host) \
    X(list) \
    X(pinv) \
    X(lstsq) \
    X(polar) \
    X(rotation) \
    X(filter) \
    X(rebuild) \
    X(pca)
/* clang-format on */

#define DECLARE(name) extern const op name##_op;
#define ADDRESS(name) &name##_op,

OPS(DECLARE)
const op *const ops[] = {OPS(ADDRESS) NULL};

bool case_parse(const char *name, perf_case *parsed)
{
    for (const op *const *o = ops; *o; o++) {
        const char *text = name;
        *parsed = (perf_case){.name = name, .op = *o};
        if (take_word(&text, (*o)->name) && take_word(&text, "-"))
            return (*o)->parse(text, parsed);
    }
    return false;
}
