// What cannot be precompiled. It is read before each CUDA file, after the macros of the command line.
#pragma once

#include "../assert.h"

// An `operator new` inside the precompiled prelude makes Clang 19 crash at the first `delete`.
__TS_BOTH void* operator new(size_t, void* place) noexcept;
