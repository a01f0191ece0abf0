tilescope_test(advisor USES comparison report gallery test_support LINKS nlohmann_json::nlohmann_json)
