tilescope_library(project USES output sim_launch)
target_link_libraries(tilescope_project PRIVATE nlohmann_json::nlohmann_json)
