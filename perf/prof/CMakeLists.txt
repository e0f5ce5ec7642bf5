# resla-prof links neither Resla nor CUDA, so `check` runs anywhere.
add_executable(resla-prof child.c layout.c main.c output.c profile.c reader.c table.c)
target_include_directories(resla-prof PRIVATE ${PROJECT_SOURCE_DIR})
install(TARGETS resla-prof RUNTIME DESTINATION bin)

if(RESLA_TESTS)
  add_executable(resla-subject subject.c)
  target_link_libraries(resla-subject PRIVATE resla m)
endif()

if(NOT RESLA_CUDA)
  target_sources(resla-prof PRIVATE measure_absent.c)
  return()
endif()

add_library(resla-inject MODULE inject.c profile.c records.c)
target_compile_definitions(resla-inject PRIVATE CUPTI_LIBRARY="libcupti.so.${RESLA_CUPTI_SOVERSION}")
target_link_libraries(resla-inject PRIVATE resla-cupti-headers Threads::Threads ${CMAKE_DL_LIBS})
# Unloading it would run its exit handler early, and leave CUPTI calling into nothing.
target_link_options(resla-inject PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(resla-inject PROPERTIES C_VISIBILITY_PRESET hidden
  BUILD_RPATH ${RESLA_CUPTI_DIRECTORY} INSTALL_RPATH ${RESLA_CUPTI_DIRECTORY})
install(TARGETS resla-inject LIBRARY DESTINATION lib)

target_sources(resla-prof PRIVATE collect.c measure.c)
target_compile_definitions(resla-prof PRIVATE INJECTION_LIBRARY="$<TARGET_FILE_NAME:resla-inject>")
target_link_libraries(resla-prof PRIVATE stdc++) # for its demangler
add_dependencies(resla-prof resla-inject)
