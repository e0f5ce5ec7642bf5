/* Inputs for the programs, and checks on the folders that they write. */
#ifndef RESLA_TESTS_CLI_FILES_H
#define RESLA_TESTS_CLI_FILES_H

#include "tests/cli/support.h"

/* Matrix Market, with the singular values 4 and 3. */
extern const char small[];

/* Row-major, for matrix_free. */
resla_matrix sample(resla_dtype dtype, int64_t rows, int64_t cols, int64_t batch);

/* As .npy: a packed row-major batch, or any one matrix in Fortran order after a header of that size. */
void save(const char *path, const resla_matrix *a);
void save_by_columns(const char *path, const resla_matrix *a, int header_bytes);

/* Reads an output without the program's reader, and asserts its header. `cols` is negative for S. */
resla_matrix load(const char *path, resla_dtype dtype, int rows, int cols, int batch);

/* The folder holds the three files and no others, with these sizes and within the error bounds. */
void expect_svd_in(const char *folder, const resla_matrix *a, int u_cols, int values, int vh_rows);

/* The folder "out", with older results and another file. */
void make_old_set(void);
void assert_old_set(void);

/* Until the result is closed, this holds a program between writing its files and renaming them. */
int lock_folder(const char *folder);

/* Waits for a path that matches, which is valid until the next call. */
const char *await_file(const char *pattern);

#endif
