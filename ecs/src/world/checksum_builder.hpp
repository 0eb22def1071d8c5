#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "orrery/host/checksum.hpp"
#include "storage/storage.hpp"
#include "storage/write_digest.hpp"

namespace orrery::detail {

/// Gathers the digests of systems and observers into the checksum of a tick or a write. It does
/// nothing unless a host has begun a checksum. One thread uses it at a time.
///
/// Game code writes resources through references, so they are borrowed as in a WriteDigest. A
/// resource can be large, and an observer can run very often, so these loans last a whole batch or
/// stage, and the first borrower is credited with all changes. The total leaves that credit out,
/// since code that only reads may be the first.
class ChecksumBuilder {
 public:
  using Kind = host::Checksum::Writer::Kind;

  /// Credits the thread's writes to a writer while it exists.
  class Scope {
   public:
    Scope(ChecksumBuilder& builder, Kind kind, std::string_view name);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    ChecksumBuilder& builder_;
    std::size_t outer_writer_;
    std::size_t writer_;
    WriteDigest writes_;
  };

  /// The stages of a tick are its start, each phase by its number, and its end.
  static constexpr std::size_t first_stage = 100;
  static constexpr std::size_t last_stage = 101;

  explicit ChecksumBuilder(const Storage& storage) : storage_(storage) {}

  [[nodiscard]] bool active() const { return active_; }
  void begin();
  /// The total has no resources in it. `resource_changes` has them, once this has returned.
  [[nodiscard]] host::Checksum finish();
  void abandon() noexcept { active_ = false; }
  [[nodiscard]] std::uint64_t resource_changes() const { return resource_changes_; }

  /// An observer is a new writer in each stage, so that writers stay in the order of cause and
  /// effect.
  void begin_stage(std::size_t stage);
  /// Lists a system that is about to run, and returns its index among the writers.
  [[nodiscard]] std::size_t add_system(std::string_view name);
  /// Makes a writer the one that the next two functions credit.
  void select(std::size_t writer) { writer_ = writer; }
  void credit(std::uint64_t writes);
  void borrow_resource(const Type& type);
  void settle_resources();
  /// The sum of the changes that game code has made, since `begin`, to the resources that it asked
  /// for and that have a compound field.
  [[nodiscard]] std::uint64_t compound_resource_changes() const;

 private:
  struct Writer {
    host::Checksum::Writer reported;
    std::uint64_t key;
    std::uint64_t writes = 0;
    std::uint64_t resource_changes = 0;
  };
  struct ResourceLoan {
    const Type* type;
    std::size_t writer;
    std::uint64_t before;
  };

  [[nodiscard]] std::size_t find_or_add(Kind kind, std::string_view name);

  const Storage& storage_;
  bool active_ = false;
  std::vector<Writer> writers_;
  std::size_t writer_ = 0;
  std::size_t stage_ = first_stage;
  /// The index in `writers_` of the stage's first writer.
  std::size_t stage_start_ = 0;
  std::vector<ResourceLoan> loans_;
  /// The first loan of each resource that has a compound field.
  std::vector<ResourceLoan> first_loans_;
  std::uint64_t resource_changes_ = 0;
};

[[nodiscard]] bool has_compound_field(const Type& type);
[[nodiscard]] std::uint64_t digest_resource(const Storage& storage, const Type& type);

}  // namespace orrery::detail
