# The libraries, their headers, and packages for CMake and pkg-config that still work when the prefix is moved.
# Every dependency is private, or named by its files, so the exported targets are the whole CMake package.
include(CMakePackageConfigHelpers)

install(TARGETS resla resla_lapack EXPORT resla LIBRARY DESTINATION lib)
install(TARGETS resla_lapack_solver LIBRARY DESTINATION lib)
install(DIRECTORY api/include/resla DESTINATION include PATTERN mpi.h EXCLUDE)
set(packages resla resla-lapack)

if(RESLA_CUDA)
  install(TARGETS resla_cusolver EXPORT resla LIBRARY DESTINATION lib)
  install(TARGETS resla_cusolver_solver LIBRARY DESTINATION lib)
endif()

if(RESLA_MPI)
  install(TARGETS resla_mpi EXPORT resla LIBRARY DESTINATION lib)
  install(FILES api/include/resla/mpi.h DESTINATION include/resla)
  list(APPEND packages resla-mpi)
  list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE mpi_includes)
  list(JOIN mpi_includes " " mpi_includes)
  list(JOIN MPI_C_LIBRARIES " " mpi_libraries)
endif()

install(EXPORT resla NAMESPACE resla:: FILE reslaConfig.cmake DESTINATION lib/cmake/resla)
write_basic_package_version_file(reslaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/reslaConfigVersion.cmake DESTINATION lib/cmake/resla)

foreach(package IN LISTS packages)
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION lib/pkgconfig)
endforeach()
