# The Python package. A wheel installs the component "python"; any other build leaves the package in python/,
# for PYTHONPATH, where it uses the library in lib/.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
set(package ${PROJECT_BINARY_DIR}/python/resla)

Python_add_library(resla_python MODULE native/batches.c native/call.c native/matrices.c native/module.c native/routines.c
  native/signals.c native/tensor.c)
target_compile_definitions(resla_python PRIVATE Py_LIMITED_API=0x030A0000 PY_SSIZE_T_CLEAN)
target_include_directories(resla_python PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(resla_python PRIVATE resla::resla)
set_target_properties(resla_python PROPERTIES OUTPUT_NAME _native SUFFIX .abi3.so C_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN)

# Conda's PyTorch puts MKL in the global scope, where it would take the place of a shared FFTW or LAPACK. Archives
# are bound at link time, and stay hidden.
if(SKBUILD AND RESLA_FFTW)
  list(TRANSFORM fftw_libraries REPLACE "\\.so$" .a OUTPUT_VARIABLE archives)
  set_property(TARGET resla_fftw PROPERTY INTERFACE_LINK_LIBRARIES ${archives})
endif()
if(SKBUILD)
  set(archives ${RESLA_LAPACKE_LIBRARY} ${RESLA_OPENBLAS_LIBRARY})
  list(TRANSFORM archives REPLACE "\\.so$" .a)
  set_property(TARGET resla_lapacke PROPERTY INTERFACE_LINK_LIBRARIES ${archives} -l:libgfortran.so.5 Threads::Threads m)
endif()

option(RESLA_STANDALONE "For a wheel: look for CUDA's libraries in NVIDIA's packages beside it" OFF)
if(RESLA_STANDALONE)
  set(folders cu13)
  if(CUDAToolkit_VERSION_MAJOR EQUAL 12)
    set(folders cublas cufft cusolver cuda_cupti)
  endif()
  list(TRANSFORM folders REPLACE ".+" "$ORIGIN/../nvidia/\\0/lib")
  set_target_properties(resla PROPERTIES INSTALL_RPATH "${folders}" INSTALL_RPATH_USE_LINK_PATH OFF)
  set_target_properties(resla_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH OFF)
endif()

if(SKBUILD)
  set_property(TARGET resla PROPERTY VERSION) # A wheel holds no links, so the file bears the soname.
  install(TARGETS resla resla_python LIBRARY DESTINATION resla COMPONENT python NAMELINK_SKIP)
else()
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/resla CONFIGURE_DEPENDS resla/*.py resla/*.pyi resla/py.typed)
  foreach(source IN LISTS sources)
    configure_file(resla/${source} ${package}/${source} COPYONLY)
  endforeach()
endif()
