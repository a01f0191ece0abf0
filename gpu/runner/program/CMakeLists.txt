# It travels to other machines, where it needs only glibc.
add_executable(tilescope-runner main.cpp)
target_link_libraries(tilescope-runner PRIVATE tilescope_runner)
target_link_options(tilescope-runner PRIVATE -static-libstdc++ -static-libgcc -s LINKER:--gc-sections,--as-needed)
