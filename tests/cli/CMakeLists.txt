tilescope_test(cli USES base LINKS nlohmann_json::nlohmann_json)
target_compile_definitions(test_cli PRIVATE TILESCOPE_PROGRAM="$<TARGET_FILE:tilescope>")
add_dependencies(test_cli tilescope tilescope-window)
