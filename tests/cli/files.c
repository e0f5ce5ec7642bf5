#include "tests/cli/files.h"

#include "api/cli/npy.h"
#include "tests/support/measure.h"
#include <complex.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const codes[] = {"f4", "f8", "c8", "c16"};

const char small[] = "%%MatrixMarket matrix coordinate real general\n3 2 2\n1 2 3\n3 1 -4\n";

resla_matrix sample(resla_dtype dtype, int64_t rows, int64_t cols, int64_t batch)
{
    const resla_matrix flat = matrix_new(dtype, batch * rows * cols, 1, 1);
    for (int64_t at = 0; at < flat.rows; at++)
        matrix_set(&flat, at, 0, cexp(I * (double)(at * at)));
    return resla_rowmajor(flat.data, dtype, rows, cols, batch);
}

void save(const char *path, const resla_matrix *a)
{
    const npy_array single = {a->dtype, 2, {a->rows, a->cols}};
    const npy_array batched = {a->dtype, 3, {a->batch, a->rows, a->cols}};
    FILE *file = fopen(path, "wb");
    ck_assert(file && npy_write_header(file, a->batch == 1 ? &single : &batched));
    ck_assert_uint_eq(fwrite(a->data, 1, matrix_bytes(a), file), matrix_bytes(a));
    ck_assert_int_eq(fclose(file), 0);
}

resla_matrix load(const char *path, resla_dtype dtype, int rows, int cols, int batch)
{
    char shape[64], expected[128], header[129] = "";
    const int used = batch == 1 ? 0 : sprintf(shape, "%d, ", batch);
    if (cols < 0)
        sprintf(shape + used, "%d%s", rows, batch == 1 ? "," : "");
    else
        sprintf(shape + used, "%d, %d", rows, cols);
    sprintf(expected, "{'descr': '<%s', 'fortran_order': False, 'shape': (%s), }", codes[dtype - RESLA_F32],
            shape);

    const resla_matrix m = matrix_new(dtype, rows, abs(cols), batch);
    FILE *file = fopen(path, "rb");
    ck_assert(file && fread(header, 1, 128, file) == 128);
    ASSERT_CONTAINS(header + 10, expected);
    ck_assert_uint_eq(fread(m.data, 1, matrix_bytes(&m), file), matrix_bytes(&m));
    ck_assert_int_eq(getc(file), EOF);
    fclose(file);
    return resla_rowmajor(m.data, dtype, rows, abs(cols), batch);
}

void make_old_set(void)
{
    ck_assert_int_eq(mkdir("out", 0777), 0);
    write_text("out/notes", "mine");
    write_text("out/u.npy", "old");
    write_text("out/s.npy", "old");
}

void assert_old_set(void)
{
    ck_assert_str_eq(listing("out"), "notes s.npy u.npy ");
    ck_assert_str_eq(read_text("out/u.npy"), "old");
    ck_assert_str_eq(read_text("out/s.npy"), "old");
}

void save_by_columns(const char *path, const resla_matrix *a, int header_bytes)
{
    static const char start[] = "\x93NUMPY\x01";
    const int length = header_bytes - (int)sizeof start - 2;
    char dictionary[128];
    sprintf(dictionary, "{'descr': '<%s', 'fortran_order': True, 'shape': (%d, %d)}",
            codes[a->dtype - RESLA_F32], (int)a->rows, (int)a->cols);
    resla_matrix columns = matrix_new(a->dtype, a->rows, a->cols, 1);
    matrix_assign(&columns, a, 1);
    FILE *file = fopen(path, "wb");
    ck_assert(file &&
              fprintf(file, "%s%c%c%c%-*s\n", start, 0, length, 0, length - 1, dictionary) == header_bytes);
    ck_assert_uint_eq(fwrite(columns.data, 1, matrix_bytes(a), file), matrix_bytes(a));
    ck_assert_int_eq(fclose(file), 0);
    matrix_free(&columns);
}

void expect_svd_in(const char *folder, const resla_matrix *a, int u_cols, int values, int vh_rows)
{
    char path[64];
    const int m = (int)a->rows, n = (int)a->cols, batch = (int)a->batch;
    ck_assert_str_eq(listing(folder), "s.npy u.npy vh.npy ");
    sprintf(path, "%s/u.npy", folder);
    resla_matrix u = load(path, a->dtype, m, u_cols, batch);
    sprintf(path, "%s/s.npy", folder);
    resla_matrix s = load(path, resla_real_dtype(a->dtype), values, -1, batch);
    sprintf(path, "%s/vh.npy", folder);
    resla_matrix vh = load(path, a->dtype, vh_rows, n, batch);
    if (matrix_bytes(&s) > 0)
        ck_assert_double_le(measure_svd(a, &u, &s, &vh), contract_bound(smaller(m, n)));
    matrix_free(&u);
    matrix_free(&s);
    matrix_free(&vh);
}

int lock_folder(const char *folder)
{
    const int lock = open(folder, O_RDONLY | O_CLOEXEC);
    ck_assert_int_eq(flock(lock, LOCK_EX), 0);
    return lock;
}

const char *await_file(const char *pattern)
{
    static char path[PATH_MAX];
    glob_t found;
    while (glob(pattern, 0, NULL, &found) != 0)
        usleep(1000);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}
