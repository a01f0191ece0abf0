tilescope_library(report USES convert)
target_link_libraries(tilescope_report PRIVATE nlohmann_json::nlohmann_json)
