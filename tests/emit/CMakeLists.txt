tilescope_test(emit USES emit tile_lower)
