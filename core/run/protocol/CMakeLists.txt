tilescope_library(run_protocol USES output sim_launch)
target_link_libraries(tilescope_run_protocol PRIVATE nlohmann_json::nlohmann_json)
# The runner travels with every job, so it is kept small.
set_source_files_properties(codec.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS -Os)
