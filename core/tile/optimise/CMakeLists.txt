tilescope_library(tile_optimise USES tile_ir)
