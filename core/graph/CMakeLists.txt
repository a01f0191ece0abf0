tilescope_library(graph USES tile sim LINKS nlohmann_json::nlohmann_json)
