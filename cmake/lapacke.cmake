# The target resla_lapacke: LAPACKE and CBLAS over OpenBLAS. Found by file, since not every system that has
# them has pkg-config, or their .pc files.
find_path(RESLA_LAPACKE_INCLUDE_DIR lapacke.h PATH_SUFFIXES lapacke openblas REQUIRED)
find_path(RESLA_CBLAS_INCLUDE_DIR cblas.h PATH_SUFFIXES openblas REQUIRED)
find_library(RESLA_LAPACKE_LIBRARY lapacke REQUIRED)
find_library(RESLA_OPENBLAS_LIBRARY openblas REQUIRED)

add_library(resla_lapacke INTERFACE IMPORTED)
target_include_directories(resla_lapacke INTERFACE ${RESLA_LAPACKE_INCLUDE_DIR} ${RESLA_CBLAS_INCLUDE_DIR})
target_link_libraries(resla_lapacke INTERFACE ${RESLA_LAPACKE_LIBRARY} ${RESLA_OPENBLAS_LIBRARY})
