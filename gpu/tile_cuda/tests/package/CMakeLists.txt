# CMake 3.25.1 fails to find a CUDA toolkit that lacks nvToolsExt, such as 13, if a project asks for 3.25.
cmake_minimum_required(VERSION 3.24...3.25)
project(user LANGUAGES C)

find_package(tile_cuda 1 REQUIRED)
add_executable(user main.c ../from_c.c)
target_link_libraries(user PRIVATE tile_cuda::tile_cuda)
