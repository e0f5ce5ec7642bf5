/* The resla program. */
#include "api/cli/arguments.h"
#include "api/cli/interrupt.h"
#include "api/cli/svd_command.h"

static const program resla = {
    .name = "resla",
    .summary = "Usage: resla svd FILE [OPTION]...\n"
               "\n"
               "Computes A = U S Vh for the matrix in FILE, and prints the leading singular values, the\n"
               "method, the back end, the time and the transfers. FILE is a CSV, TSV or whitespace table,\n"
               "Matrix Market, or NumPy .npy with an optional leading batch axis, and may be gzipped;\n"
               "- is standard input.\n",
    .own_options = "\n"
                   "Other jobs and methods:\n"
                   "      --full                square U and Vh instead of the thin ones\n"
                   "      --method NAME         such as gram or gesvd on the GPU, lapack, or randomized "
                   "(default: auto)\n"
                   "\n"
                   "For --method randomized, which approximates the triplets of --top or --max-rank:\n"
                   "      --seed N              (default: 0)\n"
                   "      --oversampling N      extra random vectors (default: 10)\n"
                   "      --power-iterations N  (default: 2)\n"
                   "\n"
                   "On the GPU:\n"
                   "      --devices LIST        share the work among these, such as 0,1 (default: 0)\n"
                   "      --allow-vendor        use cuSOLVER where it is faster and as accurate\n"
                   "      --retry-on-host       solve a matrix that does not converge with LAPACK\n"};

int main(int argc, char **argv)
{
    arguments args;
    failure why = {""};
    if (!arguments_parse(&args, &resla, argc, argv, &why))
        return program_refuse_usage(&resla, &why);
    interrupt_catch(resla.name);
    bool done = true;
    if (args.help)
        program_print_help(&resla);
    else if (args.version)
        program_print_version(&resla);
    else
        done = svd_command(&args.request, &why);
    return program_finish(&resla, done, &why);
}
