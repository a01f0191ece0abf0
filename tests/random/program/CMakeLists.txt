find_package(CLI11 REQUIRED)
add_executable(random_kernels main.cpp)
target_link_libraries(random_kernels PRIVATE tilescope_optimised CLI11::CLI11)
