#include <zstd.h>

#include "grpc/services.hpp"
#include "journal/encoding.hpp"
#include "stored_hive.hpp"

namespace orrery::server {
namespace {

std::string frame_of(std::string_view content) {
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), -5));
  return frame;
}

/// Builds a valid snapshot from a two-byte checkpoint size, the checkpoint and the image.
void put_parts(SimulatedFolder& folder, std::string_view parts) {
  const std::string_view checkpoint = parts.substr(2, number_at<std::uint16_t>(parts, 0));
  std::string file = Signature{"ORRYSNAP"}.bytes() + frame_of(checkpoint);
  const std::uint64_t image_offset = file.size();
  file += frame_of(parts.substr(2 + checkpoint.size()));
  append_number(file, image_offset);
  append_number(file, checksum_of(file));
  folder.put(snapshot_name(decode_checkpoint(checkpoint).value_or(Checkpoint()).stamp), file);
}

void prepare_snapshot_seeds(int rounds) {
  SimulatedFolder folder;
  TestNode node(fuzz_settings(), folder.open(), nested_hive_version);
  node.open();
  const std::string file = folder.contents().at(snapshot_name({.revision = 1}));
  write_seed("file", "f" + file.substr(0, file.size() - 8));

  play_hive(node, rounds);
  node.tick();
  host::Image image;
  const std::string checkpoint = encode_checkpoint(node.state().save(image));
  std::string parts = "p";
  append_number(parts, static_cast<std::uint16_t>(checkpoint.size()));
  parts += checkpoint;
  parts.append(reinterpret_cast<const char*>(image.bytes().data()), image.bytes().size());
  write_seed("parts" + std::to_string(rounds), parts);
}

}  // namespace
}  // namespace orrery::server

// NOLINTBEGIN(readability-identifier-naming): libFuzzer's names.
extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  for (const int rounds : {1, 2, 3, 6, 9, 25, 40}) orrery::server::prepare_snapshot_seeds(rounds);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace orrery::server;
  if (size < 3) return 0;
  std::string rest(reinterpret_cast<const char*>(data) + 1, size - 1);
  SimulatedFolder folder;
  if (data[0] == 'f') {
    append_number(rest, checksum_of(rest));
    folder.put(snapshot_name({.revision = 1}), rest);
  } else {
    put_parts(folder, rest);
  }
  start_on(folder);
  return 0;
}
// NOLINTEND(readability-identifier-naming)
