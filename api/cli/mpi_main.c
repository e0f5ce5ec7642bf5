/* The resla-mpi program. Only rank 0 prints, and every rank exits as it does. */
#include "api/cli/arguments.h"
#include "api/cli/interrupt.h"
#include "api/cli/mpi_command.h"

static const program resla_mpi = {
    .name = "resla-mpi",
    .distributed = true,
    .summary =
        "Usage: mpirun -n RANKS resla-mpi svd FILE [OPTION]...\n"
        "\n"
        "Computes A = U S Vh for the one matrix in FILE, as resla svd does. Each rank reads its own rows\n"
        "of a NumPy .npy file, solves them on its GPU or the host, and writes its rows of U. Every rank\n"
        "must see FILE and DIR.\n",
    .own_options = ""};

/* The status is rank 0's to give. */
static int run(const team *all, int argc, char **argv)
{
    arguments args;
    failure why = {""};
    const bool speaks = all->rank == 0;
    if (!ranks_agree(all, arguments_parse(&args, &resla_mpi, argc, argv, &why), &why))
        return speaks ? program_refuse_usage(&resla_mpi, &why) : 0;
    const bool done = args.help || args.version || mpi_command(all, &args.request, &why);
    if (!speaks)
        return 0;
    if (args.help)
        program_print_help(&resla_mpi);
    else if (args.version)
        program_print_version(&resla_mpi);
    return program_finish(&resla_mpi, done, &why);
}

int main(int argc, char **argv)
{
    int threading = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
    interrupt_catch(resla_mpi.name);
    const team all = team_of(MPI_COMM_WORLD);
    int status = run(&all, argc, argv);
    team_broadcast(&all, &status, sizeof status);
    MPI_Finalize();
    return status;
}
