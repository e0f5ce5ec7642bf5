# The readers are a library of their own so that tests can feed them from memory.
add_library(resla-cli-readers STATIC failure.c input.c matrix_market.c npy.c text.c)
target_include_directories(resla-cli-readers PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(resla-cli-readers PUBLIC resla m)

add_executable(resla-cli main.c memory.c output.c report.c svd_command.c)
target_link_libraries(resla-cli PRIVATE resla-cli-readers)
set_target_properties(resla-cli PROPERTIES OUTPUT_NAME resla)
install(TARGETS resla-cli RUNTIME DESTINATION bin)
