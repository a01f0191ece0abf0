tilescope_test(tile USES sim_tile simplify tile_lower)
