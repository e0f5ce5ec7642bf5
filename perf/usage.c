#include "perf/usage.h"

#include "perf/ops/table.h"

static const char synopsis[] =
    "usage: resla-perf [OPTION]... [CASE | FILTER]...\n"
    "       resla-perf --sweep [OPTION]... [FILTER]...\n"
    "       resla-perf --sweep-large [OPTION]... [FILTER]...\n"
    "       resla-perf --crossover [--tsv] [FILTER]...\n"
    "       resla-perf --compare FILE --load FILE [--tolerance N] [--relative]\n"
    "\n"
    "Times each case beside its peer: cuSOLVER, cuBLAS or cuFFT on a GPU, and LAPACKE on the host.\n"
    "The cases from list on have none.\n"
    "\n";

static const char marks[] =
    "  MARK              ramp or graded: the input, otherwise normal. With kN, graded input has rank 16 N\n"
    "                    rowmajor: the order of every operand\n"
    "                    values, uonly or vhonly: svd's job, otherwise U, S and Vh; fullu: U is square\n"
    "                    values: eigh's job, without vectors; ronly or full: qr's, without Q or with a "
    "square\n"
    "                    one; a method's name, such as fused: eigh's or qr's, whatever --method says\n"
    "                    NMiB or NGiB: host's limit on device memory, with pinned data unless pageable\n"
    "                    follows; twice: host's context lists the device twice\n"
    "  FILTER            the standard cases whose names contain it; with no argument, all of them,\n"
    "                    or on the host a set of smaller ones\n";

static const char options[] =
    "  --tsv             print only: case ms peer peer_ms dtoh htod error_eps\n"
    "  --method NAME     for all but topk and fft, use this method, not the planner's choice\n"
    "  --allow-vendor    set SVD_ALLOW_VENDOR\n"
    "  --oversampling N  for topk, Resla's and gesvdr's alike; the default is twice the triplets\n"
    "  --iterations N    the same for the power iterations; the default is 2\n"
    "  --peer LIST       all, or some of gesvd,gesvdj,gesvdjBatched,gesvda,gesvdp,gesvdr: a line for each\n"
    "                    that takes the case. Among several, one that loops is timed on 16 matrices and\n"
    "                    scaled. The default is gesvdr for topk (none on the host), gesvd for fullu,\n"
    "                    gesvdjBatched for batches up to 8 x 8, gesvda for other batches, gesvdp for a\n"
    "                    graded square, and otherwise gesvdj. Transforms and convolutions ignore this.\n"
    "                    eigh has syevBatched and syevd, and qr has geqrfBatched and geqrf+orgqr; the first\n"
    "                    is the default for a batch. A list with none of a case's kind leaves it the "
    "default\n"
    "  --quick           for the thin SVD of one real, tall, column-major matrix, make the input and\n"
    "                    estimate the error as --sweep-large does; that spares minutes on large ones.\n"
    "                    For eigh and qr, estimate it from 64 columns on, and not only above 1024\n"
    "  --no-peer         do not time the peer\n"
    "  --check-peer      show the peer's error too; not with --tsv or a sweep\n"
    "  --sweep           in place of the standard cases, batches of squares from 2 x 2 to 512 x 512, as\n"
    "                    TSV. Times are for one matrix. The peer is the fastest but gesvda and gesvdp,\n"
    "                    each timed on only peer_batch matrices. Losses and the largest steps between\n"
    "                    sizes go to stderr\n"
    "  --sweep-large     the same for single matrices of 64 to 8192 columns, 1 to 1000 times as long as\n"
    "                    wide. The peer is the fastest of gesvda, gesvdp and gesvdj. Errors are estimates\n"
    "  --crossover       time the host against the GPU on pageable data of rising size, beside what auto\n"
    "                    chooses. With --tsv, print every size, and the table on stderr\n"
    "  --memory-limit N  keep all memory in use within N MiB, as a device profile does within its own\n"
    "  --peer-seconds N  a peer's call that would take longer is timed on fewer matrices and scaled, or\n"
    "                    left out; the default is 10\n"
    "  --save FILE       record the card, the versions and the rows in a new file\n"
    "  --compare FILE    set the run beside one from --save or --tsv, and exit with 1 if a case is slower,\n"
    "                    has new transfers or is over its error bound\n"
    "  --load FILE       compare this run, and time nothing\n"
    "  --tolerance N     slower means by more than N percent and 10 microseconds; the default is 15\n"
    "  --relative        slower also means a smaller speed-up over the peer, as suits another machine\n"
    "  --list            name the selected cases and stop\n"
    "  --help            print this and stop\n";

static const char notes[] =
    "\n"
    "Times are medians, warm, to a stream synchronisation, without planning and with the input preserved.\n"
    "A peer that takes seconds on a large matrix is warmed on a small one and timed once. speedup is the\n"
    "peer's time over Resla's. x floor is Resla's over the least that the measured copy and GEMM rates\n"
    "allow. The error is the worst of the residual and the loss of orthogonality; for values alone, their\n"
    "distance from LAPACK's in double. For topk the residual is that of Uh A = S Vh, and the table adds\n"
    "how well Resla and the peer approximate A, in the Frobenius norm. A case that does not fit in memory\n"
    "is named on stderr and skipped. RESLA_BACKEND=host times the host.\n"
    "\n"
    "geqrfBatched makes only R. The error of eigh or qr is the worst in 3 to 1023 evenly spaced matrices,\n"
    "and the batch repeats that many. That of R alone is the residual that Ah A = Rh R implies.\n"
    "\n"
    "A transform or convolution is timed in turns with its peer. cufft-3-pass is forward, multiply and\n"
    "inverse on data that is already padded, at the fastest of up to nine sizes with no prime above 7.\n"
    "The error is the relative 2-norm error against long double, in the worst of 3 to 63 whole signals\n"
    "that are evenly spaced from the first to the last. The batch repeats that many random signals.\n"
    "\n"
    "A host case's peer is a driver between plain copies, or under a limit, the bare copies running both\n"
    "ways at once. The case fails if the context's peak memory is over its limit.\n"
    "\n"
    "A list takes svd's marks but fullu. The cases from pinv on time the plain call, such as svd_pinv, on\n"
    "data where it computes. Their errors are against LAPACK in double, over the condition number for pinv,\n"
    "lstsq and filter, in the worst of 3 to 1023 evenly spaced matrices. The batch repeats that many.\n";

void usage_print(FILE *to)
{
    fputs(synopsis, to);
    for (const op *const *o = ops; *o; o++)
        fprintf(to, "  %-18s%s-%s\n", o == ops ? "CASE" : "", (*o)->name, (*o)->usage);
    fputs(marks, to);
    fputs(options, to);
}

void usage_print_notes(FILE *to)
{
    fputs(notes, to);
}
