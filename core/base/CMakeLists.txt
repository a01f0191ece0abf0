find_package(ICU REQUIRED COMPONENTS i18n uc)
tilescope_library(base LINKS fmt::fmt tl::expected)
target_link_libraries(tilescope_base PRIVATE ICU::i18n ICU::uc)
# The simulators and the GPU runner encode every element of their arrays with it.
set_source_files_properties(scalar_type.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O2>)
