tilescope_library(tile_schedule USES analysis tile_ir)
