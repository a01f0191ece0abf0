tilescope_test(graph USES graph convert test_support)
