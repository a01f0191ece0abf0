tilescope_library(base LINKS fmt::fmt tl::expected)
# The simulators and the GPU runner encode every element of their arrays with it.
set_source_files_properties(scalar_type.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
