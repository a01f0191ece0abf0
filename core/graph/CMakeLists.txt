tilescope_library(graph USES sim_tile LINKS nlohmann_json::nlohmann_json)
