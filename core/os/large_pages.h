#pragma once

#include <cstddef>
#include <cstdlib>
#include <new>
#include <sys/mman.h>

namespace tilescope::os {

/// An allocator for tables of many megabytes that are read at random. With small pages, most reads would miss the TLB.
template <class Element>
struct LargePages {
  using value_type = Element;

  LargePages() = default;
  template <class Other>
  explicit LargePages(const LargePages<Other>&) {}

  Element* allocate(size_t count) {
    constexpr size_t page = size_t{2} << 20;
    const size_t bytes = count * sizeof(Element);
    const size_t rounded = (bytes + page - 1) / page * page;
    void* const memory = bytes < 2 * page ? std::malloc(bytes) : std::aligned_alloc(page, rounded);
    if (memory == nullptr) throw std::bad_alloc();
    if (bytes >= 2 * page) madvise(memory, rounded, MADV_HUGEPAGE);
    return static_cast<Element*>(memory);
  }
  void deallocate(Element* memory, size_t) { std::free(memory); }

  bool operator==(const LargePages&) const = default;
};

} // namespace tilescope::os
