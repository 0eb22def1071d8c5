// A library that one build of the plugin `payroll` links.

#include "../flavour.hpp"

extern "C" int payroll_bonus() { return flavour_is("generous") ? 2 : 1; }
