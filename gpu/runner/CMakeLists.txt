tilescope_library(runner USES run_protocol LINKS ${CMAKE_DL_LIBS})
set(prelude ${PROJECT_SOURCE_DIR}/resources/prelude/tilescope)
tilescope_embed(tilescope_runner
  ${CMAKE_CURRENT_SOURCE_DIR}/conversion_child.py ${prelude}/libc_macros.h ${prelude}/torch_device.h)
# These go through every byte of large arrays and sources.
set_source_files_properties(arrays.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
add_subdirectory(program)
