tilescope_library(advisor_cost USES advisor_profile sim_tile)

# It sees every lane of a tile's accesses, so it stays fast in a debug build too.
set_source_files_properties(tile_requests.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
