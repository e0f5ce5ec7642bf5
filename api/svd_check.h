/* Checks the arguments of an SVD call, once, before anything is touched. */
#ifndef RESLA_API_SVD_CHECK_H
#define RESLA_API_SVD_CHECK_H

#include "api/context.h"

enum { OPERAND_A, OPERAND_U, OPERAND_S, OPERAND_VH, OPERAND_INFO, OPERAND_COUNT };

extern const char *const operand_names[OPERAND_COUNT];

/* A call's operands as uniform views. The info array is a column of doubles a matrix, of the same size. */
typedef struct svd_call {
    svd_shape shape;
    resla_matrix views[OPERAND_COUNT]; /* empty where skipped */
    bool on_device[OPERAND_COUNT];
    bool any_on_device, any_on_host, any_pinned;
} svd_call;

/* Types, sizes and the job. Enough to plan. */
resla_status svd_check_shapes(svd_call *call, const resla_matrix *a, const resla_matrix *u,
                              const resla_matrix *s, const resla_matrix *vh, svd_info *info, message *error);

/* Pointers, strides and overlap. */
resla_status svd_check_memory(const svd_call *call, message *error);

/* The caller's workspace, against the operands. */
resla_status svd_check_workspace(const svd_call *call, void *workspace, size_t given, size_t needed,
                                 message *error);

/* Finds which memory holds each operand. */
resla_status svd_locate(resla_context *ctx, svd_call *call);

#endif
