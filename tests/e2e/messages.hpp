#pragma once

#include <concepts>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "../catch.hpp"
#include "orrery/v1/control.pb.h"
#include "orrery/v1/world.pb.h"

// Tests spell messages as proto JSON, in the loose form that protobuf reads: bare keys and single
// quotes. `$0`, `$1` and so on stand for the arguments that follow.
namespace orrery::e2e {

using namespace v1;
using google::protobuf::Message;
using Ids = std::vector<std::uint64_t>;
using Lines = std::vector<std::string>;

/// Puts the arguments in place of `$0`, `$1` and so on.
std::string spell(std::string text, const Lines& arguments);

template <class... Values>
std::string spell(const std::string& text, const Values&... values) {
  return spell(text, Lines{(Catch::ReusableStringStream() << values).str()...});
}

void parse_into(Message& message, const std::string& json);

template <class T, class... Values>
T parse(const std::string& json, const Values&... values) {
  T message;
  parse_into(message, spell(json, values...));
  return message;
}

std::string json_of(const Message& message);

/// Matches a message that equals the JSON in every field.
class Is final : public MatcherBase<Message> {
 public:
  template <class... Values>
  explicit Is(const std::string& json, const Values&... values) : json_(spell(json, values...)) {}

  bool match(const Message& actual) const override;
  std::string describe() const override { return "is " + json_; }

 private:
  std::string json_;
};

template <class Range>
auto list_of(const Range& range) {
  return std::vector(range.begin(), range.end());
}

/// The message in `list` that has this name.
template <class List>
auto named(const List& list, const std::string& name) {
  for (const auto& message : list) {
    if (message.name() == name) return message;
  }
  throw std::out_of_range("nothing is named " + name);
}

std::string cell_of(const Column& column, int row);
/// A line a row: "ID Type.field=VALUE ...".
Lines rows_of(const Table& table);
/// A line a row: "removed Type ID -> TARGET (cause) Type.field=VALUE ...", less what is empty.
Lines rows_of(const Notification& notification);

Lines lines_of(const std::string& text);

}  // namespace orrery::e2e

template <std::derived_from<google::protobuf::Message> T>
struct Catch::StringMaker<T> {
  static std::string convert(const T& message) { return orrery::e2e::json_of(message); }
};
