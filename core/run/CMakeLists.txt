add_subdirectory(protocol)
tilescope_library(run USES run_protocol convert)
target_link_libraries(tilescope_run PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(tilescope_run tilescope-runner)
