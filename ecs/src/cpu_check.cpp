// Stops a program that was built for AVX2 on a CPU without it, with a message in place of a crash.
// The check runs before any AVX2 code: a shared library is initialised before the program and the
// plugins that use it, and this constructor has the highest priority in the library.

#if defined(__x86_64__) && defined(__AVX2__)

#include <cstdio>
#include <cstdlib>

namespace {

[[gnu::constructor(101), gnu::target("arch=x86-64")]] void require_avx2() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
      __builtin_cpu_supports("fma")) {
    return;
  }
  std::fputs(
      "orrery: this build needs a CPU with AVX2 (x86-64-v3), and this one lacks it; build with "
      "-DORRERY_PORTABLE=ON, which gives the same results\n",
      stderr);
  std::_Exit(EXIT_FAILURE);
}

}  // namespace

#endif
