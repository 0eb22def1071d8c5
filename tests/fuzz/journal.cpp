#include "journal/encoding.hpp"
#include "stored_hive.hpp"

namespace orrery::server {
namespace {

std::string first_snapshot;

/// Builds a valid segment from records that are each prefixed by a length of two bytes.
std::string segment_of(std::string_view records) {
  std::string file = Signature{"ORRYJRNL"}.bytes();
  for (const std::uint64_t number : {7, 2, 0}) append_number(file, number);
  append_number(file, checksum_of(file));
  while (records.size() >= 2) {
    const std::string_view payload = records.substr(2, number_at<std::uint16_t>(records, 0));
    const std::uint64_t checksum = checksum_of(payload, file.size());
    append_number(file, static_cast<std::uint32_t>(payload.size()));
    append_number(file, checksum);
    file += payload;
    records.remove_prefix(2 + payload.size());
  }
  return file;
}

void prepare_journal_seeds(int rounds) {
  SimulatedFolder folder;
  TestNode node(fuzz_settings(), folder.open(), nested_hive_version);
  node.open();
  first_snapshot = folder.contents().at(snapshot_name({.revision = 1}));
  play_hive(node, rounds);
  node.reload("hive", {}, [](const auto&) {});
  node.run_all_tasks();

  const std::unique_ptr<Disk> disk = folder.open();
  std::string records = "r";
  JournalReader reader(*disk, 1);
  while (const std::optional<Record> record = reader.next()) {
    const std::string payload = encode_record(*record);
    append_number(records, static_cast<std::uint16_t>(payload.size()));
    records += payload;
  }
  write_seed("records" + std::to_string(rounds), records);
  write_seed("file" + std::to_string(rounds), "f" + folder.contents().at(segment_name(2)));
}

}  // namespace
}  // namespace orrery::server

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  for (const int rounds : {2, 5, 9, 14, 25, 40}) orrery::server::prepare_journal_seeds(rounds);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace orrery::server;
  if (size == 0) return 0;
  const std::string_view rest(reinterpret_cast<const char*>(data) + 1, size - 1);
  SimulatedFolder folder;
  folder.put(snapshot_name({.revision = 1}), first_snapshot);
  folder.put(segment_name(2), data[0] == 'f' ? std::string(rest) : segment_of(rest));
  start_on(folder);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
