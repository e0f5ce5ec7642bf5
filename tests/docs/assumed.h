/* What the manual's C fragments may use without declaring it. */
#ifndef RESLA_TESTS_DOCS_ASSUMED_H
#define RESLA_TESTS_DOCS_ASSUMED_H

#include <resla/resla.h>
#include <stdio.h>

extern resla_context *ctx;
extern svd_plan *plan;
extern svd_info *info;
extern resla_matrix a, b, x, u, s, vh, w, v, q, r, out;
extern resla_matrix *as, *us, *ss, *vhs;
extern int64_t m, n, k, batch, count, my_rows, lda, ldu, ldvt;
extern void *A, *U, *S, *VT, *X, *Y, *Z, *F;
extern int32_t *clutter_ranks;

#endif
