# Always, so that libresla is the same with and without MPI.
target_sources(resla PRIVATE inside.c)
if(NOT RESLA_MPI)
  return()
endif()

# resla-mpi uses this too.
add_library(resla_mpi_team OBJECT team.c)
target_include_directories(resla_mpi_team PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(resla_mpi_team PUBLIC MPI::MPI_C)

add_library(resla_mpi SHARED alike.c householder.c svd_mpi.c tree.c ${PROJECT_SOURCE_DIR}/host_fallback/packed.c
  ${PROJECT_SOURCE_DIR}/runtime/base/error.c ${PROJECT_SOURCE_DIR}/runtime/base/view.c)
add_library(resla::mpi ALIAS resla_mpi)
# Users get the MPI that this was built with, by its files, since no other would do.
target_include_directories(resla_mpi SYSTEM PUBLIC ${MPI_C_INCLUDE_DIRS})
target_compile_definitions(resla_mpi INTERFACE OMPI_SKIP_MPICXX=1)
target_link_libraries(resla_mpi PUBLIC resla ${MPI_C_LIBRARIES}
  PRIVATE $<BUILD_INTERFACE:resla_mpi_team> resla_lapacke m)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(resla_mpi PRIVATE ${resla_no_undefined} LINKER:--version-script=${exports})
set_target_properties(resla_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  EXPORT_NAME mpi LINK_DEPENDS ${exports})
set_target_properties(resla_mpi resla_mpi_team PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
