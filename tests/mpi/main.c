/* Every rank runs every test. tests/mpi/check starts them. With --probe, this only looks for the back end. */
#include "tests/harness/program.h"
#include "tests/mpi/split.h"

#include <stdlib.h>

static bool is_refused_without_mpi(void)
{
    return svd_compute_mpi(NULL, MPI_COMM_WORLD, NULL, NULL, NULL, NULL, NULL, NULL) ==
               RESLA_ERROR_ARGUMENT &&
           strstr(resla_last_error(NULL), "before MPI_Init or after MPI_Finalize");
}

int main(int argc, char **argv)
{
    const int unfit = choose_tested_backend();
    if (unfit || (argc > 1 && strcmp(argv[1], "--probe") == 0))
        return unfit;
    if (!is_refused_without_mpi())
        give_up("a call before MPI_Init was not refused");
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    Suite *suite = suite_create("mpi");
    add_result_tests(suite);
    add_failure_tests(suite);
    const int status = run_alone(suite);
    MPI_Finalize();
    if (!is_refused_without_mpi())
        give_up("a call after MPI_Finalize was not refused");
    return status;
}
