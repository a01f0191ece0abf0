# The runner writes its results with this library, and may need nothing but glibc: no fmt, and zlib built in.
set(ZLIB_USE_STATIC_LIBS ON)
find_package(ZLIB REQUIRED)
tilescope_library(output USES os)
target_link_libraries(tilescope_output PRIVATE ZLIB::ZLIB)
