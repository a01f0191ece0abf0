<?xml version="1.0" encoding="UTF-8"?>
<!-- The shared database already has OpenCL, as text/x-opencl-src. -->
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="text/x-cuda">
    <comment>CUDA source code</comment>
    <sub-class-of type="text/x-c++src"/>
    <glob pattern="*.cu"/>
    <glob pattern="*.cuh"/>
  </mime-type>
  <mime-type type="text/x-metal">
    <comment>Metal source code</comment>
    <sub-class-of type="text/x-c++src"/>
    <glob pattern="*.metal"/>
  </mime-type>
</mime-info>
