tilescope_test(tile USES sim_tile)
