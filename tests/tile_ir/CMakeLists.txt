tilescope_test(tile_ir USES sim tile)
