# Only the `fuzz` preset links libFuzzer. Other builds still compile the source, so that it is linted and stays whole.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES fuzzer)
  add_executable(fuzz main.cpp)
  target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
else()
  add_library(fuzz OBJECT main.cpp)
endif()
target_link_libraries(fuzz PRIVATE tilescope_fuzz_targets)
