# Parsing the same outside headers again takes half of a small file's time, so targets share precompiled ones.
# A source with an optimisation level of its own needs the property SKIP_PRECOMPILE_HEADERS.
set(TILESCOPE_STANDARD_HEADERS
  <algorithm> <array> <bit> <cmath> <cstdint> <cstring> <functional> <limits> <map> <memory> <numeric> <optional> <set>
  <span> <stop_token> <string> <string_view> <unordered_map> <utility> <variant> <vector>
  <fmt/format.h> <tl/expected.hpp>)

# Makes the set that tilescope_precompile(TARGET name) then uses.
function(tilescope_header_set name)
  cmake_parse_arguments(arg "" "" "HEADERS;LINKS;OPTIONS" ${ARGN})
  file(CONFIGURE OUTPUT ${name}_headers.cpp CONTENT "")
  add_library(${name}_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}_headers.cpp)
  target_link_libraries(${name}_headers PRIVATE tilescope_options fmt::fmt tl::expected ${arg_LINKS})
  target_compile_options(${name}_headers PRIVATE ${arg_OPTIONS})
  target_precompile_headers(${name}_headers PRIVATE ${TILESCOPE_STANDARD_HEADERS} ${arg_HEADERS})
endfunction()

function(tilescope_precompile target name)
  target_link_libraries(${target} PRIVATE fmt::fmt tl::expected)
  target_compile_options(${target} PRIVATE $<TARGET_PROPERTY:${name}_headers,COMPILE_OPTIONS>)
  target_precompile_headers(${target} REUSE_FROM ${name}_headers)
endfunction()

tilescope_header_set(standard)
# The window spends its time in Qt and in core, so optimising it would only slow the build.
tilescope_header_set(qt HEADERS <QtWidgets> LINKS Qt6::Widgets OPTIONS -O0 -DQT_NO_EMIT)
