cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C)

find_package(tile_cuda 1 REQUIRED)
add_executable(user main.c ../from_c.c)
target_link_libraries(user PRIVATE tile_cuda::tile_cuda)
