# The Python package. A wheel installs the component "python"; any other build leaves the package in python/,
# for PYTHONPATH, where it uses the library in lib/.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${PROJECT_BINARY_DIR}/python/resla)

Python_add_library(resla_python MODULE native/batches.c native/module.c native/routines.c native/tensor.c)
target_compile_definitions(resla_python PRIVATE Py_LIMITED_API=0x030A0000 PY_SSIZE_T_CLEAN)
target_include_directories(resla_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(resla_python PRIVATE resla::resla)
set_target_properties(resla_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

if(SKBUILD AND RESLA_FFTW)
  # Conda's PyTorch puts MKL in the global scope, where its partial imitation of FFTW would take the place of a
  # shared FFTW. Archives are bound at link time, and stay hidden.
  list(TRANSFORM fftw_libraries REPLACE "\\.so$" .a OUTPUT_VARIABLE archives)
  set_property(TARGET resla_fftw PROPERTY INTERFACE_LINK_LIBRARIES ${archives})
endif()

if(SKBUILD)
  set_property(TARGET resla PROPERTY VERSION) # A wheel holds no links, so the file bears the soname.
  install(TARGETS resla resla_python LIBRARY DESTINATION resla COMPONENT python NAMELINK_SKIP)
else()
  file(GLOB sources CONFIGURE_DEPENDS resla/*.py resla/*.pyi resla/py.typed)
  file(MAKE_DIRECTORY ${package})
  foreach(source IN LISTS sources)
    configure_file(${source} ${package} COPYONLY)
  endforeach()
endif()
