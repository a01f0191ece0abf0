tilescope_add_folders()

add_executable(tilescope main.cpp)
target_link_libraries(tilescope PRIVATE tilescope_cli)

add_executable(tilescope-window window_main.cpp)
target_link_libraries(tilescope-window PRIVATE tilescope_cli tilescope_window)
