tilescope_add_folders()

add_executable(tilescope main.cpp)
target_link_libraries(tilescope PRIVATE tilescope_cli)
