#pragma once

// An unoptimised build gains nothing from inlining, and compiles a function that many loops share
// far sooner than a copy in each.
#ifdef __OPTIMIZE__
#define ORRERY_DETAIL_OPTIMISED true
#define ORRERY_DETAIL_INLINE [[gnu::always_inline]] inline
#define ORRERY_DETAIL_FLATTEN [[gnu::noinline, gnu::flatten]]
#else
#define ORRERY_DETAIL_OPTIMISED false
#define ORRERY_DETAIL_INLINE inline
#define ORRERY_DETAIL_FLATTEN
#endif
