/* A benchmark case, named OP-BATCHxROWSxCOLS-TYPE[-MARK]..., and the pieces from which an operation reads its
 * names. A 1-D signal has one row, which its name leaves out. */
#ifndef RESLA_PERF_BENCH_CASE_H
#define RESLA_PERF_BENCH_CASE_H

#include <resla/conv.h>
#include <stdbool.h>

typedef enum case_input { CASE_NORMAL, CASE_RAMP, CASE_GRADED } case_input;

/* What a driver computes, and what a case asks of one. */
typedef enum factorisation { FACTOR_SVD, FACTOR_EIGH, FACTOR_QR } factorisation;

typedef struct perf_case {
    const char *name;
    const struct op *op;
    resla_dtype dtype;
    int64_t batch, rows, cols;
    int64_t distinct; /* matrices that are generated and judged; the batch repeats them, whole for svd */
    case_input input;
    bool row_major;
    bool quick;         /* made by mixed.h if graded, where that can, and judged by probes */
    const char *method; /* that its name gives, in place of --method */
    factorisation kind;

    /* Of an SVD. U stands for eigh's V and for Q as well. */
    int64_t triplets; /* the length of S */
    bool want_u, want_vh, full_u, topk;
    int32_t oversampling, iterations; /* of topk, for Resla and the peer alike */

    int64_t right_sides; /* of lstsq */

    /* Of signals. */
    int axes;           /* that are transformed or convolved */
    conv_mode mode;     /* zero for a transform */
    int64_t taps;       /* along each convolved axis */
    int64_t planes;     /* of a volume, which `rows` spans; otherwise zero */
    int cosines;        /* the type of a DCT; otherwise zero */
    resla_dtype levels; /* the integer type of an image */

    /* Of data on the host. */
    size_t limit;  /* on device memory, in bytes; zero for none */
    bool pageable; /* in spite of a limit */
    bool twice;    /* the context lists its device twice */
} perf_case;

/* The cases that run by default. NULL ends the list. */
extern const char *const standard_cases[];

/* The same kinds, at sizes that two cores finish in about a minute. */
extern const char *const host_cases[];

/* Each of these moves `text` past what it reads, and is false if that is not there. */
bool take_word(const char **text, const char *word);
bool take_size(const char **text, int64_t *size);
bool take_dtype(const char **text, resla_dtype *dtype);

/* BATCHxROWSxCOLS-TYPE, as a thin SVD of matrices that are all distinct. */
bool take_matrices(const char **text, perf_case *c);

/* -kN, the number of leading triplets. */
bool take_triplets(const char **text, perf_case *c);

/* -ramp, -graded or -rowmajor. A mark that repeats or contradicts an earlier one is not taken. */
bool take_input_mark(const char **text, perf_case *c);

/* Whether the rest of a name is marks that `take_mark` takes. */
bool take_marks(const char *text, perf_case *c, bool (*take_mark)(const char **text, perf_case *c));

/* Makes the batch repeat at most this many matrices, and fewer if they are large. */
void case_limit_distinct(perf_case *c, int64_t most);

/* Where the i-th of `distinct` samples lies in the batch. They are evenly spaced from the first to the last.
 */
int64_t case_sample(const perf_case *c, int64_t i);

/* A negative number leaves its setting alone. The random vectors never outnumber the shorter side. */
void case_set_sampling(perf_case *c, int64_t oversampling, int64_t iterations);

int64_t case_k(const perf_case *c);

/* Zero for a factor that is skipped. */
int64_t case_u_cols(const perf_case *c);
int64_t case_vh_rows(const perf_case *c);

/* A packed view of no memory yet, in the case's type and order. */
resla_matrix case_view(const perf_case *c, int64_t rows, int64_t cols, int64_t batch);

/* The same with zeroed host memory for the distinct matrices. Release it with matrix_free. */
resla_matrix case_new_matrix(const perf_case *c, int64_t rows, int64_t cols);

#endif
