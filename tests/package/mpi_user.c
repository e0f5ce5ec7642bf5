/* An outside MPI program. Valid as C99 and as C++. */
#include <resla/mpi.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    int rank = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);

    /* With two ranks, one column of length 5. */
    const double A = 3 + rank;
    double S = 0;
    const resla_matrix a = resla_colmajor(&A, RESLA_F64, 1, 1, 1), s = resla_colmajor(&S, RESLA_F64, 1, 1, 1);
    resla_context *ctx = NULL;
    (void)resla_create(&ctx, NULL);
    if (svd_compute_mpi(ctx, MPI_COMM_WORLD, &a, NULL, &s, NULL, NULL, NULL) != RESLA_OK)
        fprintf(stderr, "%s\n", resla_last_error(ctx));
    resla_destroy(ctx);
    MPI_Finalize();
    return S > 5 - 1e-12 && S < 5 + 1e-12 ? 0 : 1;
}
