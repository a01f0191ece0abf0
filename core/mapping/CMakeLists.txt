tilescope_library(mapping USES advisor sim_inference sim_tile)

# These see every value of a simulation, or every element of a picture, so they stay fast in a debug build too.
set_source_files_properties(dataflow.cpp origins.cpp thread_trace.cpp highlight.cpp raster.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
