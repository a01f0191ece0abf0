tilescope_library(sim USES simt tile)
target_link_libraries(tilescope_sim PRIVATE nlohmann_json::nlohmann_json)

# Every conversion is simulated, so these stay fast in a debug build too.
set_source_files_properties(
  simt_simulator.cpp thread_arithmetic.cpp thread_memory.cpp thread_order.cpp thread_warp.cpp
  thread_block.cpp thread_watch.cpp tile_audit.cpp lockstep.cpp trip_sampler.cpp lazy_launch.cpp
  contents.cpp index_probe.cpp compare.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
