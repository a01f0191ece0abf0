tilescope_library(sim_launch USES os tile_ir)
target_link_libraries(tilescope_sim_launch PRIVATE nlohmann_json::nlohmann_json)

# Every conversion is simulated, so these stay fast in a debug build too.
set_source_files_properties(contents.cpp lazy_array.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
