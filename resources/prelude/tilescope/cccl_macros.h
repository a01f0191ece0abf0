// What each header of cooperative groups, CUB and libcu++ defines.
#pragma once

#include "float_limits.h"

#define CCCL_VERSION 3000001
#define CCCL_MAJOR_VERSION 3
#define CCCL_MINOR_VERSION 0
#define CCCL_PATCH_VERSION 1
