tilescope_test(inspect USES convert report gallery LINKS nlohmann_json::nlohmann_json)
