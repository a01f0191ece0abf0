# CMake 3.25.1 fails to find a CUDA toolkit that lacks nvToolsExt, such as 13, if a project asks for 3.25.
cmake_minimum_required(VERSION 3.24...3.25)
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 89-real 90 CACHE STRING "GPUs to build for; 90 includes PTX")
endif()
# nvcc links with its own host compiler, which may not know the linker that an enclosing project chose.
if(CMAKE_EXE_LINKER_FLAGS)
  string(REGEX REPLACE "-fuse-ld=[^ ]*" "" CMAKE_EXE_LINKER_FLAGS "${CMAKE_EXE_LINKER_FLAGS}")
endif()
project(tile_cuda VERSION 1.0.0 LANGUAGES C CXX CUDA)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA_RUNTIME_LIBRARY None) # Each target names the runtime, so that projects without CUDA get it too.
find_package(CUDAToolkit 12 REQUIRED)
find_package(Python3 COMPONENTS Interpreter)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(warnings $<$<COMPILE_LANGUAGE:C,CXX>:-Wall -Wextra>)
set(headers $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(tile_cuda STATIC src/call.cpp src/embed.cu src/evolve.cu src/hash.cu src/search.cu
  src/search/estimates.cu src/search/plan.cpp src/svd.cu)
add_library(tile_cuda::tile_cuda ALIAS tile_cuda)
set_target_properties(tile_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(tile_cuda PUBLIC ${headers})
# A C program links it without any other run-time library.
target_compile_options(tile_cuda PRIVATE ${warnings}
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-sanitize=all -U_GLIBCXX_ASSERTIONS>
  $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fno-exceptions,-fno-threadsafe-statics>)
target_link_libraries(tile_cuda PUBLIC CUDA::cudart_static)

# libtile_cuda.so, for ctypes.
add_library(tile_cuda_shared SHARED $<TARGET_OBJECTS:tile_cuda>)
set_target_properties(tile_cuda_shared PROPERTIES OUTPUT_NAME tile_cuda LINKER_LANGUAGE C)
target_link_libraries(tile_cuda_shared PRIVATE CUDA::cudart_static)
target_link_options(tile_cuda_shared PRIVATE LINKER:--no-undefined)

# nvcc assembles a .ptx file as it compiles a .cu file, but CMake would call the language CUDA C++.
foreach(architecture IN ITEMS 75 80 89 90)
  list(APPEND ptx_targets -gencode=arch=compute_${architecture},code=sm_${architecture})
endforeach()
foreach(routine IN ITEMS blake2b_g warp_dot warp_softmax)
  add_custom_command(OUTPUT ${routine}.o DEPENDS ptx/${routine}.ptx
    COMMAND ${CMAKE_CUDA_COMPILER} -dc -Xcompiler=-fPIC ${ptx_targets} -gencode=arch=compute_75,code=compute_75
            ${PROJECT_SOURCE_DIR}/ptx/${routine}.ptx -o ${routine}.o)
  list(APPEND ptx_objects ${CMAKE_CURRENT_BINARY_DIR}/${routine}.o)
endforeach()
add_library(tile_cuda_ptx STATIC ${ptx_objects})
set_target_properties(tile_cuda_ptx PROPERTIES LINKER_LANGUAGE CUDA CUDA_SEPARABLE_COMPILATION ON)
target_include_directories(tile_cuda_ptx INTERFACE ${headers})

add_executable(tile_cuda_benchmark benchmark/main.cpp tests/formulas.cpp)
target_compile_options(tile_cuda_benchmark PRIVATE ${warnings})
target_link_libraries(tile_cuda_benchmark PRIVATE tile_cuda)
add_custom_target(tile_cuda_bench COMMAND tile_cuda_benchmark USES_TERMINAL)
if(TARGET CUDA::cusolver)
  add_custom_target(tile_cuda_baselines USES_TERMINAL COMMAND ${Python3_EXECUTABLE}
    ${PROJECT_SOURCE_DIR}/python/baselines.py $<TARGET_FILE:tile_cuda_shared> $<TARGET_FILE:CUDA::cusolver>)
endif()

if(PROJECT_IS_TOP_LEVEL)
  enable_testing()
endif()
if(PROJECT_IS_TOP_LEVEL OR BUILD_TESTING)
  add_subdirectory(tests)
endif()

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tile_cuda)
write_basic_package_version_file(tile_cudaConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(TARGETS tile_cuda tile_cuda_ptx EXPORT tile_cudaTargets)
install(TARGETS tile_cuda_shared tile_cuda_benchmark)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT tile_cudaTargets NAMESPACE tile_cuda:: DESTINATION ${package_folder})
install(FILES cmake/tile_cudaConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/tile_cudaConfigVersion.cmake
  DESTINATION ${package_folder})
