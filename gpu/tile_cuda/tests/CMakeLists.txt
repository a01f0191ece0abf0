find_package(GTest QUIET)
find_library(B2_LIBRARY b2)
find_library(LAPACKE_LIBRARY lapacke)
if(NOT (GTest_FOUND AND B2_LIBRARY AND LAPACKE_LIBRARY AND Python3_FOUND))
  set(advice "The tests of tile_cuda need libgtest-dev, libb2-dev, liblapacke-dev and python3.")
  message(STATUS ${advice})
  add_custom_target(tile_cuda_test COMMAND ${CMAKE_COMMAND} -E echo ${advice} COMMAND ${CMAKE_COMMAND} -E false)
  add_test(NAME tile_cuda.needs COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target tile_cuda_test)
  return()
endif()

# What runs both on a GPU and in tilescope's simulator.
add_library(tile_cuda_checks OBJECT arguments_test.cpp formulas.cpp from_c.c large_search_test.cpp
  references.cpp results_test.cpp)
set_target_properties(tile_cuda_checks PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(tile_cuda_checks PRIVATE ${warnings})
target_include_directories(tile_cuda_checks PUBLIC ../include)
target_link_libraries(tile_cuda_checks PUBLIC CUDA::toolkit GTest::gtest_main ${B2_LIBRARY} ${LAPACKE_LIBRARY})

add_executable(tile_cuda_gpu_tests gpu_only_test.cpp ptx_callers.cu ptx_test.cpp)
set_target_properties(tile_cuda_gpu_tests PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_compile_options(tile_cuda_gpu_tests PRIVATE ${warnings})
target_link_libraries(tile_cuda_gpu_tests PRIVATE tile_cuda_checks tile_cuda tile_cuda_ptx)

set(ctypes_test ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/python/ctypes_test.py
  $<TARGET_FILE:tile_cuda_shared> $<TARGET_FILE:CUDA::cudart>)
add_test(NAME tile_cuda.ctypes COMMAND ${ctypes_test} WithoutGpu)
add_test(NAME tile_cuda.package COMMAND ${CMAKE_COMMAND} -DBUILT=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_C_COMPILER}
  -DTOOLKIT=${CUDAToolkit_BIN_DIR}/.. -P ${CMAKE_CURRENT_SOURCE_DIR}/package/install_and_use.cmake)
# tilescope's own tests need no GPU, so there these run only through the targets below.
if(PROJECT_IS_TOP_LEVEL)
  add_test(NAME tile_cuda.gpu COMMAND tile_cuda_gpu_tests)
  add_test(NAME tile_cuda.ctypes_on_gpu COMMAND ${ctypes_test} OnGpu)
endif()

add_custom_target(tile_cuda_test COMMAND tile_cuda_gpu_tests COMMAND ${ctypes_test} USES_TERMINAL)
set(sanitize compute-sanitizer --error-exitcode 1 --tool)
add_custom_target(tile_cuda_sanitize USES_TERMINAL
  COMMAND ${sanitize} memcheck $<TARGET_FILE:tile_cuda_gpu_tests>
  COMMAND ${sanitize} synccheck $<TARGET_FILE:tile_cuda_gpu_tests>
  COMMAND ${sanitize} racecheck $<TARGET_FILE:tile_cuda_gpu_tests> --gtest_filter=-TileLarge.* VERBATIM)
