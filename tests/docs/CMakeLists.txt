find_program(RESLA_DOCS_PYTHON python3)
find_program(RESLA_DOCS_CXX NAMES c++ g++ clang++)
mark_as_advanced(RESLA_DOCS_PYTHON RESLA_DOCS_CXX)
if(NOT RESLA_DOCS_PYTHON OR NOT RESLA_DOCS_CXX OR RESLA_SANITIZE) # the samples have no sanitizer's runtime
  return()
endif()

set(options ${CUDAToolkit_INCLUDE_DIRS} ${MPI_C_INCLUDE_DIRS})
list(TRANSFORM options PREPEND --include=)
if(NOT RESLA_CUDA)
  list(APPEND options --without=cuda)
endif()
if(NOT RESLA_MPI)
  list(APPEND options --without=mpi)
endif()
add_test(NAME docs COMMAND ${RESLA_DOCS_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check.py $<TARGET_FILE:resla>
  --cc=${CMAKE_C_COMPILER} --cxx=${RESLA_DOCS_CXX} ${options})
