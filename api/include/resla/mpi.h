/* The SVD of one matrix whose rows are spread over MPI ranks. It is in libresla_mpi. */
#ifndef RESLA_MPI_H
#define RESLA_MPI_H

#include <mpi.h>
#include <resla/svd.h>

#ifdef __cplusplus
extern "C" {
#endif

/* svd_compute of the m x n matrix that the `a` of all the ranks of `comm` make up, with k = min(m, n).
 * Collective, and complete on return. With p the length of s, at most k:
 *
 *     a   this rank's rows: any number, even none
 *     u   the same rows of U, with p columns   NULL skips it
 *     s   p x 1, of the real type              the same bits on every rank, as are vh and info
 *     vh  p x n, or n x n if p = k             NULL skips it
 *
 * Each operand, and info, may be in host or device memory, and each rank computes where its own context does.
 * All give the same type, n, p, skipped factors and options. There are no batches, named methods or full U.
 *
 * Every rank returns the same status and message, which names the rank that failed. The exception is a `comm`
 * that cannot be used. A failure of MPI itself ends the job. The caller's messages are not disturbed. */
RESLA_API resla_status svd_compute_mpi(resla_context *ctx, MPI_Comm comm, const resla_matrix *a,
                                       const resla_matrix *u, const resla_matrix *s, const resla_matrix *vh,
                                       svd_info *info, const svd_options *options);

#ifdef __cplusplus
}
#endif
#endif
