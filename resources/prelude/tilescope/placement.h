// Read after the precompiled prelude: an `operator new` inside it makes Clang 19 crash at the first `delete`.
#pragma once

__TS_BOTH void* operator new(size_t, void* place) noexcept;
