tilescope_library(sim_simt USES sim_arithmetic sim_launch simt)

# Every conversion is simulated, so these stay fast in a debug build too.
set_source_files_properties(simt_simulator.cpp thread_arithmetic.cpp thread_memory.cpp thread_order.cpp
  thread_warp.cpp thread_block.cpp thread_watch.cpp lockstep.cpp iteration_sampler.cpp output.cpp
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
