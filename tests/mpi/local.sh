# shellcheck shell=bash
# Sets RESLA_MPIRUN to a command that starts ranks on this machine alone, over shared memory: as any user, and
# on however few cores. It may come in naming another mpirun.

export OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_mpi_yield_when_idle=1
# Containers forbid reading another process's memory. The first name is Open MPI 4's, the second 5's.
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_smsc=^cma
export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1
export ASAN_OPTIONS=detect_leaks=0 # Open MPI leaks, from modules that it has unloaded by then.
export RESLA_MPIRUN="${RESLA_MPIRUN:-mpirun} --allow-run-as-root --oversubscribe --bind-to none --timeout 600"
