# LAPACK's conventions, which the tests use too. They take only libresla's headers: see loader.h.
add_library(resla_lapack_calls OBJECT call.c check.c other.c workspace.c ${PROJECT_SOURCE_DIR}/runtime/base/dtype.c
  ${PROJECT_SOURCE_DIR}/runtime/base/error.c ${PROJECT_SOURCE_DIR}/runtime/base/view.c)
target_include_directories(resla_lapack_calls PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/api/include)
target_link_libraries(resla_lapack_calls PUBLIC m Threads::Threads ${CMAKE_DL_LIBS})

add_library(resla_lapack_solver MODULE least_squares.c solve.c ../stand_in/pool.c
  ${PROJECT_SOURCE_DIR}/runtime/device/canary.c ${PROJECT_SOURCE_DIR}/runtime/device/cuda_driver.c
  ${PROJECT_SOURCE_DIR}/runtime/device/driver_context.c)
target_link_libraries(resla_lapack_solver PRIVATE resla_lapack_calls resla)

add_library(resla_lapack SHARED entry.c loader.c serve.c system.c ../stand_in/report.c)
add_library(resla::lapack ALIAS resla_lapack)
add_dependencies(resla_lapack resla_lapack_solver)
target_compile_definitions(resla_lapack PRIVATE RESLA_LAPACK_MODULE="$<TARGET_FILE_NAME:resla_lapack_solver>")
target_include_directories(resla_lapack INTERFACE $<TARGET_PROPERTY:resla::resla,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(resla_lapack PRIVATE $<BUILD_INTERFACE:resla_lapack_calls>)
# It is never unloaded, since its contexts last as long as the process. A program that calls only LAPACKE names
# none of its symbols, so the linker must be told to keep it.
target_link_options(resla_lapack PRIVATE LINKER:-z,nodelete INTERFACE LINKER:--no-as-needed)
set_target_properties(resla_lapack PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  EXPORT_NAME lapack BUILD_RPATH $ORIGIN)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
foreach(target resla_lapack resla_lapack_solver)
  target_link_options(${target} PRIVATE ${resla_no_undefined} LINKER:--version-script=${exports})
endforeach()
set_target_properties(resla_lapack_calls resla_lapack resla_lapack_solver PROPERTIES POSITION_INDEPENDENT_CODE ON
  C_VISIBILITY_PRESET hidden LINK_DEPENDS ${exports})
