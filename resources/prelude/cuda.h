// Of the driver's header, device code can use only the version.
#define CUDA_VERSION CUDART_VERSION
