/* A call of any of cuSOLVER's SVD and Hermitian eigenvalue drivers, in one form. */
#ifndef RESLA_API_CUSOLVER_CALL_H
#define RESLA_API_CUSOLVER_CALL_H

#include <resla/svd.h>
#include <stdbool.h>

/* The batched, 64-bit and complex forms go by these names too. */
typedef enum dn_driver { GESVD, GESVDJ, GESVDA, GESVDP, SYEVD, SYEVJ } dn_driver;

typedef struct dn_array {
    const void *data;
    int64_t ld, stride; /* only GESVDA gives the stride between matrices */
} dn_array;

typedef struct dn_call {
    dn_driver driver;
    resla_dtype dtype; /* zero if the types do not go together */
    /* As gesvd's: N, S, A or O. An eigensolver has N or O for its vectors in jobu, and L or U in jobv. */
    char jobu, jobv;
    int64_t m, n, batch;
    int64_t rank; /* GESVDA's */
    bool is_batched;

    const char *name;
    void *handle, *stream;
    void *params; /* the gesvdjInfo or syevjInfo */
    dn_array a, s, u, v;
    void *work;
    size_t work_bytes;
    int *info;
    double *residuals, *perturbation; /* on the host: GESVDA's and GESVDP's, or NULL */
} dn_call;

static inline bool call_is_eigh(const dn_call *call)
{
    return call->driver == SYEVD || call->driver == SYEVJ;
}

static inline bool call_is_jacobi(const dn_call *call)
{
    return call->driver == GESVDJ || call->driver == SYEVJ;
}

/* Whether NVIDIA documents such a call, and there is something to solve. */
bool call_is_regular(const dn_call *call);

/* Where the call has its matrices. A factor that is not wanted is empty, and one of job O lies in A. Where
 * the driver returns V, vh is its plain transpose. An eigensolver's vectors are u. */
typedef struct dn_operands {
    resla_matrix a, s, u, vh;
} dn_operands;

dn_operands call_operands(const dn_call *call);

/* What lies in the caller's workspace. */
typedef struct dn_scratch {
    svd_info *outcomes;
    void *factor; /* of job O, until A has been read */
    double *sums; /* GESVDA's residuals, then `parts` partial sums for each */
    int64_t parts;
} dn_scratch;

dn_scratch call_scratch(const dn_call *call);

/* From the fields before `name`. SIZE_MAX if they are invalid, or no memory is that large. */
size_t call_scratch_bytes(const dn_call *call);

#endif
