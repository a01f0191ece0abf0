tilescope_test(advisor USES convert report gallery test_support LINKS nlohmann_json::nlohmann_json)
