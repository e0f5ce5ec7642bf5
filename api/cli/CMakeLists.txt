find_package(ZLIB REQUIRED)
find_path(RESLA_CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(RESLA_CSV_LIBRARY csv REQUIRED)
add_library(resla-cli-codecs INTERFACE)
target_include_directories(resla-cli-codecs SYSTEM INTERFACE ${RESLA_CSV_INCLUDE_DIR})
target_link_libraries(resla-cli-codecs INTERFACE ZLIB::ZLIB ${RESLA_CSV_LIBRARY})

# The readers are a library of their own so that tests can feed them from memory.
add_library(resla-cli-readers STATIC cell.c failure.c format.c grid.c gzip.c input.c matrix_market.c memory.c npy.c
  npy_type.c progression.c table.c table_header.c table_layout.c table_search.c table_separator.c text.c)
target_include_directories(resla-cli-readers PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(resla-cli-readers PUBLIC resla resla-cli-codecs m)

add_library(resla-cli-shared STATIC arguments.c csv_writer.c interrupt.c job.c mapping.c measure.c output.c program.c
  report.c)
target_link_libraries(resla-cli-shared PUBLIC resla-cli-readers Threads::Threads)

add_executable(resla-cli bar.c main.c svd_command.c)
target_link_libraries(resla-cli PRIVATE resla-cli-shared)
set_target_properties(resla-cli PROPERTIES OUTPUT_NAME resla)
install(TARGETS resla-cli RUNTIME DESTINATION bin)

if(RESLA_MPI)
  add_executable(resla-mpi mpi_command.c mpi_machine.c mpi_main.c)
  target_link_libraries(resla-mpi PRIVATE resla-cli-shared resla_mpi resla_mpi_team)
  install(TARGETS resla-mpi RUNTIME DESTINATION bin)
endif()
