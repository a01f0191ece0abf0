// An asynchronous copy may happen at any time before it is waited for, so here it happens at once.
#pragma once

// The numbers are those of core/simt/marks.h.
__TS_OP(copy_mark) void __ts_copy_mark(int mark, size_t count = 0);
#define __TS_BEGIN_COPY __ts_copy_mark(1)
#define __TS_END_COPY __ts_copy_mark(2)
#define __TS_COMMIT_COPIES __ts_copy_mark(3)
#define __TS_AWAIT_COPIES_BUT(groups) __ts_copy_mark(4, groups)
#define __TS_AWAIT_ALL_COPIES __ts_copy_mark(5)
enum { __ts_block_sum = 6, __ts_block_max, __ts_block_min, __ts_block_end };

// The type in which a copy is made, so that its buffers need not be cut into bytes.
template <class To, class From> struct __ts_copied { typedef std::conditional_t<sizeof(To) <= sizeof(From), To, From> type; };
template <class To> struct __ts_copied<To, void> { typedef To type; };
template <class From> struct __ts_copied<void, From> { typedef From type; };
template <> struct __ts_copied<void, void> { typedef unsigned char type; };

// Thread `rank` of `threads` copies its share. The last `zeros` bytes are cleared instead.
template <class To, class From>
__TS_DEVICE void __ts_copy(To* to, const From* from, size_t bytes, unsigned rank = 0, unsigned threads = 1, size_t zeros = 0) {
  typedef typename __ts_copied<To, From>::type Unit;
  if (bytes % sizeof(Unit) == 0 && zeros % sizeof(Unit) == 0) {
    __TS_BEGIN_COPY;
    for (int at = rank; at < int(bytes / sizeof(Unit)); at += threads)
      ((Unit*)to)[at] = zeros == 0 || at * sizeof(Unit) < bytes - zeros ? ((const Unit*)from)[at] : Unit();
    __TS_END_COPY;
  } else if constexpr (sizeof(Unit) > 4) {
    __ts_copy((unsigned*)to, (const unsigned*)from, bytes, rank, threads, zeros);
  } else if constexpr (sizeof(Unit) > 1) {
    __ts_copy((unsigned char*)to, (const unsigned char*)from, bytes, rank, threads, zeros);
  }
}

template <class To, class From> __TS_DEVICE void __pipeline_memcpy_async(To* to, const From* from, size_t bytes, size_t zeros = 0) {
  __ts_copy(to, from, bytes, 0, 1, zeros);
}
__TS_DEVICE void __pipeline_commit() { __TS_COMMIT_COPIES; }
__TS_DEVICE void __pipeline_wait_prior(size_t groups) { __TS_AWAIT_COPIES_BUT(groups); }
