#include "journal/snapshot_file.hpp"

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include <memory>

#include "journal/encoding.hpp"
#include "journal/framing.hpp"

namespace orrery::server {
namespace {

constexpr Signature snapshot_signature{"ORRYSNAP"};
constexpr std::size_t snapshot_trailer_bytes = 16;

/// Writes a file, and keeps the checksum of all that it has written.
class SnapshotWriter {
 public:
  explicit SnapshotWriter(File& file) : file_(file) {
    if (!hash_ || !context_) throw std::bad_alloc();
    XXH3_64bits_reset(hash_.get());
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, 1);
  }

  void write(std::string_view bytes) {
    XXH3_64bits_update(hash_.get(), bytes.data(), bytes.size());
    file_.write(bytes);
    size_ += bytes.size();
  }

  void write_number(std::uint64_t number) {
    write({reinterpret_cast<const char*>(&number), sizeof(number)});
  }

  void write_frame(std::span<const std::byte> content) {
    ZSTD_inBuffer in{content.data(), content.size(), 0};
    for (std::size_t left = 1; left != 0;) {
      ZSTD_outBuffer out{buffer_.data(), buffer_.size(), 0};
      left = ZSTD_compressStream2(context_.get(), &out, &in, ZSTD_e_end);
      if (ZSTD_isError(left) != 0) throw std::runtime_error(ZSTD_getErrorName(left));
      write({buffer_.data(), out.pos});
    }
  }

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint64_t checksum() const { return XXH3_64bits_digest(hash_.get()); }

 private:
  File& file_;
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> hash_{XXH3_createState(),
                                                                 XXH3_freeState};
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context_{ZSTD_createCCtx(), ZSTD_freeCCtx};
  std::string buffer_ = std::string(ZSTD_CStreamOutSize(), '\0');
  std::uint64_t size_ = 0;
};

}  // namespace

SnapshotInfo write_snapshot(Disk& disk, const Checkpoint& checkpoint,
                            std::span<const std::byte> image) {
  SnapshotInfo info{checkpoint.stamp, snapshot_name(checkpoint.stamp)};
  const std::string encoded = encode_checkpoint(checkpoint);
  write_atomically(disk, info.name, [&](File& file) {
    SnapshotWriter out(file);
    out.write(snapshot_signature.bytes());
    out.write_frame(std::as_bytes(std::span(encoded)));
    const std::uint64_t image_offset = out.size();
    out.write_frame(image);
    out.write_number(image_offset);
    out.write_number(out.checksum());
    info.bytes = out.size();
  });
  return info;
}

SnapshotFile::SnapshotFile(Disk& disk, const SnapshotInfo& info)
    : path_(disk.path_of(info.name)), bytes_(disk.read(info.name, 0)) {
  const std::string_view file = bytes_;
  const std::optional<host::Format> format = snapshot_signature.format_of(file, path_);
  if (!format || file.size() < Signature::size + snapshot_trailer_bytes ||
      number_at<std::uint64_t>(file, file.size() - 8) !=
          checksum_of(file.substr(0, file.size() - 8))) {
    throw CorruptionError(path_ + " does not match its checksum");
  }
  format_ = *format;
  const std::size_t end = file.size() - snapshot_trailer_bytes;
  const auto image_offset = number_at<std::uint64_t>(file, end);
  if (image_offset < Signature::size || image_offset > end)
    throw CorruptionError(path_ + " is malformed");
  image_frame_ = file.substr(image_offset, end - image_offset);

  // The buffer grows as data arrives, so that a corrupt size cannot cause a huge allocation.
  const host::ImageStream stream =
      open_frame(file.substr(Signature::size, image_offset - Signature::size));
  std::string encoded;
  while (encoded.size() < stream.size) {
    const std::size_t more = std::min(stream.size - encoded.size(), mebibyte);
    encoded.resize(encoded.size() + more);
    stream.read(std::as_writable_bytes(std::span(encoded).last(more)));
  }
  std::optional<Checkpoint> checkpoint = decode_checkpoint(encoded);
  if (!checkpoint) throw CorruptionError(path_ + " is malformed");
  if (snapshot_name(checkpoint->stamp) != info.name) {
    throw CorruptionError(
        fmt::format("{} should be named {}", path_, snapshot_name(checkpoint->stamp)));
  }
  checkpoint_ = *std::move(checkpoint);
}

host::ImageStream SnapshotFile::open_image() const {
  host::ImageStream image = open_frame(image_frame_);
  image.format = format_;
  return image;
}

host::ImageStream SnapshotFile::open_frame(std::string_view frame) const {
  // A zstd block takes at least 4 bytes, and expands to at most 128 KiB.
  const std::uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > frame.size() * (ZSTD_BLOCKSIZE_MAX / 4))
    throw CorruptionError(path_ + " is malformed");
  const std::shared_ptr<ZSTD_DCtx> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  return {size, [this, context, in = ZSTD_inBuffer{frame.data(), frame.size(), 0}](
                    std::span<std::byte> to) mutable {
            for (ZSTD_outBuffer out{to.data(), to.size(), 0}; out.pos < out.size;) {
              const std::size_t before = in.pos + out.pos;
              const std::size_t result = ZSTD_decompressStream(context.get(), &out, &in);
              if (ZSTD_isError(result) != 0 || in.pos + out.pos == before) {
                throw CorruptionError(path_ + " cannot be decompressed");
              }
            }
          }};
}

}  // namespace orrery::server
