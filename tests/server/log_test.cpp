#include "base/log.hpp"

#include "../catch.hpp"
#include "base/text.hpp"

namespace orrery::server {
namespace {

TEST_CASE("users' text cannot break a log line or forge a field") {
  const std::chrono::system_clock::time_point time(std::chrono::milliseconds(86'400'007));
  const auto line = [&](log::Format format) {
    return log::format_line(format, time, log::Level::warn, "two\nlines\x1b",
                            log::Fields{{"plain", "a.b"}, {"odd", "x\" y=\\\xFF"}});
  };
  CHECK(line(log::Format::text) ==
        "1970-01-02T00:00:00.007Z warn  two\\nlines\\u001b plain=a.b odd=\"x\\\" y=\\\\\uFFFD\"\n");
  CHECK(line(log::Format::json) ==
        R"({"time":"1970-01-02T00:00:00.007Z","level":"warn","message":"two\nlines\u001b",)"
        "\"plain\":\"a.b\",\"odd\":\"x\\\" y=\\\\\uFFFD\"}\n");
}

TEST_CASE("valid UTF-8 is kept, and each byte of anything else is replaced") {
  CHECK(valid_utf8("a\u00E9\u20AC\U0010FFFF") == "a\u00E9\u20AC\U0010FFFF");
  CHECK(valid_utf8("\xC0\x80") == "\uFFFD\uFFFD");
  CHECK(valid_utf8("\xED\xA0\x80") == "\uFFFD\uFFFD\uFFFD");
  CHECK(valid_utf8("\xF4\x90\x80\x80") == "\uFFFD\uFFFD\uFFFD\uFFFD");
  CHECK(valid_utf8("a\xE2\x82") == "a\uFFFD\uFFFD");
}

}  // namespace
}  // namespace orrery::server
