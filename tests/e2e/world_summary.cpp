#include "world_summary.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

namespace orrery::e2e {
namespace {

using TextByName = std::map<std::string, std::string>;

/// FNV-1a over a sequence of texts.
class TextDigest {
 public:
  void add(const std::string& text) {
    for (const char byte : text + '\n') {
      state_ = (state_ ^ static_cast<unsigned char>(byte)) * 0x100000001B3;
    }
    ++count_;
  }
  [[nodiscard]] std::string text() const {
    return substitute("$0, with the digest $1", count_, state_);
  }

 private:
  std::uint64_t state_ = 0xCBF29CE484222325;
  std::size_t count_ = 0;
};

std::string exact_text(const google::protobuf::Value& value);

// Protobuf's own printers keep neither the order of keys nor their form between versions.
std::string exact_text(const google::protobuf::Struct& object) {
  TextByName fields;
  for (const auto& [name, value] : object.fields()) fields[name] = exact_text(value);
  std::string text;
  for (const auto& [name, value] : fields) {
    text.append(text.empty() ? "" : " ").append(name).append("=").append(value);
  }
  return '{' + text + '}';
}

std::string exact_text(const google::protobuf::Value& value) {
  if (value.has_struct_value()) return exact_text(value.struct_value());
  if (value.has_string_value()) return value.string_value();
  if (value.has_bool_value()) return value.bool_value() ? "true" : "false";
  if (value.has_list_value()) {
    std::string text;
    for (const auto& item : value.list_value().values()) {
      text.append(text.empty() ? "" : " ").append(exact_text(item));
    }
    return '[' + text + ']';
  }
  // The shortest digits that read back as the same bits.
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.begin(), digits.end(), value.number_value()).ptr};
}

/// The links of one relation keep their order.
TextByName values_by_type(const Entity& entity) {
  TextByName values;
  for (const auto& [type, value] : entity.components()) values[type] = exact_text(value);
  for (const Relation& link : entity.relations()) {
    values[link.type()] += "->" + std::to_string(link.target()) + exact_text(link.value());
  }
  return values;
}

GetResponse get_whole_world(const Daemon& daemon) {
  GetRequest request;
  const auto rows = daemon.client.call(QueryRequest());
  while (const auto response = rows->next()) {
    for (const Table& table : response->tables()) {
      request.mutable_entities()->MergeFrom(table.entities());
    }
  }
  const DescribeResponse described = daemon.call<DescribeRequest>();
  for (const Schema& type : described.types()) {
    if (type.kind() == KIND_RESOURCE) request.add_resources(type.name());
  }
  return daemon.client.call(request);
}

void summarize_resources(const GetResponse& world, Lines& lines) {
  TextByName resources;
  for (const auto& [name, value] : world.resources()) resources[name] = exact_text(value);
  for (const auto& [name, text] : resources)
    lines.push_back(substitute("resource $0: $1", name, text));
}

void summarize_systems(const GetScheduleResponse& schedule, Lines& lines) {
  for (const SystemInfo& system : schedule.systems()) {
    if (system.enabled() && system.failures() == 0) continue;
    lines.push_back(substitute("system $0: $1, failures=$2", system.name(),
                               system.enabled() ? "on" : "off", system.failures()));
  }
}

void summarize_entities(const GetResponse& world, Lines& lines) {
  const int rows_between_samples = std::max(world.entities_size() / 30, 1);
  TextDigest row_order;
  std::map<std::string, TextDigest> types;
  Lines samples;
  for (int row = 0; row < world.entities_size(); ++row) {
    const std::string id = std::to_string(world.entities(row).id());
    row_order.add(id);
    std::string whole = id;
    for (const auto& [type, text] : values_by_type(world.entities(row))) {
      types[type].add(id + text);
      whole.append(" ").append(type).append(text);
    }
    if (row % rows_between_samples == 0) samples.push_back(substitute("row $0: $1", row, whole));
  }
  lines.push_back("ids in row order: " + row_order.text());
  for (const auto& [type, digest] : types) {
    lines.push_back(substitute("entities with $0: $1", type, digest.text()));
  }
  lines.insert(lines.end(), samples.begin(), samples.end());
}

}  // namespace

Lines summarize_world(const Daemon& daemon) {
  const GetResponse world = get_whole_world(daemon);
  Lines lines{substitute("tick: $0", world.stamp().tick())};
  summarize_resources(world, lines);
  summarize_systems(daemon.call<GetScheduleRequest>(), lines);
  summarize_entities(world, lines);
  return lines;
}

}  // namespace orrery::e2e
