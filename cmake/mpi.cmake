# Decides whether libresla_mpi and resla-mpi are built.
if(NOT DEFINED RESLA_MPI)
  find_package(MPI QUIET COMPONENTS C)
endif()
option(RESLA_MPI "Build libresla_mpi and resla-mpi, on Open MPI" ${MPI_C_FOUND})
if(RESLA_MPI)
  find_package(MPI REQUIRED COMPONENTS C)
endif()
