# The library, its headers, and packages for CMake and pkg-config that still work when the prefix is moved.
# Every dependency is private to the shared library, so the exported target is the whole CMake package.
include(CMakePackageConfigHelpers)

install(TARGETS resla EXPORT resla LIBRARY DESTINATION lib)
install(DIRECTORY api/include/resla DESTINATION include)

install(EXPORT resla NAMESPACE resla:: FILE reslaConfig.cmake DESTINATION lib/cmake/resla)
write_basic_package_version_file(reslaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/reslaConfigVersion.cmake DESTINATION lib/cmake/resla)

configure_file(cmake/resla.pc.in resla.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/resla.pc DESTINATION lib/pkgconfig)
