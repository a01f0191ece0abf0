tilescope_library(sim_compare USES sim_inference sim_tile)

# Every conversion is simulated, so these stay fast in a debug build too.
set_source_files_properties(compare.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
