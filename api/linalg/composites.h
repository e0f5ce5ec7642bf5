/* The mathematics of linalg.h. Each enumeration numbers a composite op's operands. */
#ifndef RESLA_API_LINALG_COMPOSITES_H
#define RESLA_API_LINALG_COMPOSITES_H

#include "api/linalg/op_builder.h"

/* A pseudo-inverse has no b. */
enum { FIT_A, FIT_B, FIT_X, FIT_RESIDUALS, FIT_S, FIT_CONDITION };
void compose_pinv(op_builder *builder, const resla_matrix *x);
void compose_pinv_hermitian(op_builder *builder, const resla_matrix *x);
void compose_lstsq(op_builder *builder, const resla_matrix *x);

enum { POLAR_A, POLAR_Q, POLAR_H };
void compose_polar(op_builder *builder, const resla_matrix *x);
void compose_rotation(op_builder *builder, const resla_matrix *x);

enum { REBUILD_U, REBUILD_S, REBUILD_VH, REBUILD_OUT };
void compose_rebuild(op_builder *builder, const resla_matrix *x);

enum { FILTER_A, FILTER_OUT };
void compose_filter(op_builder *builder, const resla_matrix *x);

enum { EACH_A, EACH_THRESHOLDS, EACH_OUT = EACH_THRESHOLDS + THRESHOLDS, EACH_S, EACH_NOISE };
void compose_filter_each(op_builder *builder, const resla_matrix *x);

enum { TRUNCATE_U = EACH_OUT, TRUNCATE_VH = EACH_NOISE + 1 };
void compose_truncate(op_builder *builder, const resla_matrix *x);

enum { PCA_A, PCA_MEAN, PCA_COMPONENTS, PCA_SCORES, PCA_VARIANCE, PCA_SHARE };
void compose_pca(op_builder *builder, const resla_matrix *x);

/* The last two of those, from the SVD of the centred matrix. */
void find_variances(op_builder *builder, const resla_matrix *x, const svd_operands *f);

/* For a block of rows: with A = Q R, these are R, Q^H b over b's scales, and the squared lengths of what Q
 * misses. */
enum { BLOCK_A, BLOCK_B, BLOCK_B_SCALES, BLOCK_R, BLOCK_C, BLOCK_RESIDUALS };
void compose_lstsq_block(op_builder *builder, const resla_matrix *x);

/* A block's mean, in double, and the R of the block less its mean. */
enum { CENTRED_A, CENTRED_MEAN, CENTRED_R };
void compose_pca_block(op_builder *builder, const resla_matrix *x);

/* The mean is a column of doubles here. */
enum { SCORES_A, SCORES_MEAN, SCORES_VH, SCORES_S, SCORES_OUT };
void compose_scores(op_builder *builder, const resla_matrix *x);

/* ---- long_recipes.c ---- */

void compose_long_lstsq(op_builder *builder, const resla_matrix *x);
void compose_long_pca(op_builder *builder, const resla_matrix *x);

#endif
