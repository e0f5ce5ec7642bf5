# A .mod file suits only the compiler that made it, so the sources are installed too.
set(sources types.f90 functions.f90 views.f90 resla.f90)
install(FILES ${sources} view_body.inc DESTINATION share/resla/fortran)
if(NOT RESLA_FORTRAN)
  return()
endif()

set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
add_library(resla_fortran STATIC ${sources})
add_library(resla::fortran ALIAS resla_fortran)
target_include_directories(resla_fortran PUBLIC $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:include/resla/fortran>)
target_link_libraries(resla_fortran PUBLIC resla)
set_target_properties(resla_fortran PROPERTIES EXPORT_NAME fortran Fortran_MODULE_DIRECTORY ${modules}
  POSITION_INDEPENDENT_CODE ON)

install(TARGETS resla_fortran EXPORT resla ARCHIVE DESTINATION lib)
install(DIRECTORY ${modules}/ DESTINATION include/resla/fortran FILES_MATCHING PATTERN *.mod)
configure_file(resla-fortran.pc.in resla-fortran.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/resla-fortran.pc DESTINATION lib/pkgconfig)
