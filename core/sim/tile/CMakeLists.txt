tilescope_library(sim_tile USES sim_arithmetic sim_launch tile_schedule)

# Every conversion is simulated, so these stay fast in a debug build too.
set_source_files_properties(tile_audit.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
