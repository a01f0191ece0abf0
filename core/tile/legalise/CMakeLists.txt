tilescope_library(tile_legalise USES tile_ir)
