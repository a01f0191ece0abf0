tilescope_library(graph USES os sim_tile LINKS nlohmann_json::nlohmann_json)
