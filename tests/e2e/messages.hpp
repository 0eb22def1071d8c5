#pragma once

#include <concepts>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "../catch.hpp"
#include "orrery/v1/control.pb.h"
#include "orrery/v1/world.pb.h"

// Tests write messages as proto JSON, in the loose form that protobuf reads: bare keys and single
// quotes. `$0`, `$1` and so on stand for the arguments that follow.
namespace orrery::e2e {

using namespace v1;
using google::protobuf::Message;
using Ids = std::vector<std::uint64_t>;
using Lines = std::vector<std::string>;

/// Replaces `$0`, `$1` and so on with the arguments.
std::string substitute(std::string text, const Lines& arguments);

/// Any thread may call it, so it cannot use Catch2's streams, which all threads share.
template <class... Values>
std::string substitute(const std::string& text, const Values&... values) {
  return substitute(text, Lines{(std::ostringstream() << values).str()...});
}

void parse_into(Message& message, const std::string& json);

template <class T, class... Values>
T parse(const std::string& json, const Values&... values) {
  T message;
  parse_into(message, substitute(json, values...));
  return message;
}

std::string json_of(const Message& message);

/// Matches a message that equals the JSON in every field.
class Is final : public MatcherBase<Message> {
 public:
  template <class... Values>
  explicit Is(const std::string& json, const Values&... values)
      : json_(substitute(json, values...)) {}

  bool match(const Message& actual) const override;
  std::string describe() const override { return "is " + json_; }

 private:
  std::string json_;
};

template <class Range>
auto to_vector(const Range& range) {
  return std::vector(range.begin(), range.end());
}

/// Returns the message in `list` that has this name, or throws.
template <class List>
auto find_by_name(const List& list, const std::string& name) {
  for (const auto& message : list) {
    if (message.name() == name) return message;
  }
  throw std::out_of_range("nothing is named " + name);
}

std::string cell_of(const Column& column, int row);
/// Formats each row as a line: "ID Type.field=VALUE ...".
Lines rows_of(const Table& table);
/// Formats each row as a line: "removed Type ID -> TARGET (cause) Type.field=VALUE ...". Empty
/// parts are left out.
Lines rows_of(const Notification& notification);

Lines lines_of(const std::string& text);

}  // namespace orrery::e2e

/// Makes Catch2 print a message as JSON when an assertion fails.
template <std::derived_from<google::protobuf::Message> T>
struct Catch::StringMaker<T> {
  static std::string convert(const T& message) { return orrery::e2e::json_of(message); }
};
