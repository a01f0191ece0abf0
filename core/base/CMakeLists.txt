tilescope_library(base LINKS fmt::fmt tl::expected)
