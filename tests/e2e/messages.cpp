#include "messages.hpp"

#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/message_differencer.h>

#include <array>
#include <memory>
#include <sstream>
#include <stdexcept>

namespace orrery::e2e {
namespace {

std::string cells_of(const google::protobuf::RepeatedPtrField<Column>& columns, int row) {
  std::string text;
  for (const Column& column : columns) text += ' ' + column.field() + '=' + cell_of(column, row);
  return text;
}

}  // namespace

std::string cell_of(const Column& column, int row) {
  std::ostringstream text;
  text.precision(17);
  const auto print = [&](const auto& list) {
    if (row < list.size()) text << list[row];
  };
  print(column.floats());
  print(column.doubles());
  print(column.ints());
  print(column.uints());
  print(column.bools());
  print(column.entities());
  print(column.strings());
  print(column.blobs());
  return text.str();
}

std::string substitute(std::string text, const Lines& arguments) {
  for (std::size_t at = text.find('$'); at != std::string::npos; at = text.find('$', at)) {
    const std::string& argument = arguments.at(text.at(at + 1) - '0');
    text.replace(at, 2, argument);
    at += argument.size();
  }
  return text;
}

void parse_into(Message& message, const std::string& json) {
  const auto status = google::protobuf::util::JsonStringToMessage(json, &message);
  if (!status.ok()) throw std::invalid_argument(status.ToString() + " in the test's " + json);
}

std::string json_of(const Message& message) {
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json);
  return status.ok() ? json : message.ShortDebugString();
}

bool Is::match(const Message& actual) const {
  const std::unique_ptr<Message> expected(actual.New());
  parse_into(*expected, json_);
  return google::protobuf::util::MessageDifferencer::Equivalent(*expected, actual);
}

Lines rows_of(const Table& table) {
  Lines rows;
  for (int row = 0; row < table.entities_size(); ++row) {
    rows.push_back(std::to_string(table.entities(row)) + cells_of(table.columns(), row));
  }
  return rows;
}

Lines rows_of(const Notification& notification) {
  constexpr std::array kinds{"unspecified", "spawned", "added", "removed", "despawned", "event"};
  constexpr std::array causes{"", " (removed)", " (despawned)", " (target despawned)"};
  Lines rows;
  for (int row = 0; row < static_cast<int>(notification.rows()); ++row) {
    std::string text = kinds.at(notification.kind());
    if (!notification.type().empty()) text += ' ' + notification.type();
    if (row < notification.entities_size()) text += substitute(" $0", notification.entities(row));
    if (row < notification.targets_size()) text += substitute(" -> $0", notification.targets(row));
    rows.push_back(text + causes.at(notification.cause()) + cells_of(notification.columns(), row));
  }
  return rows;
}

Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace orrery::e2e
