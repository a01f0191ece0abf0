tilescope_qt_test(learning USES window)
target_sources(test_learning PRIVATE ../window/driver.cpp ../window/driver.h)
